package embed

import (
	"context"
	"slices"

	"github.com/syncd/syncd/engine/internal/vector"
)

// Probe is a text that any working embedder takes.
const Probe = "syncd"

// minSplit is the length in bytes below which a text cannot be too long.
const minSplit = 48

// Embed returns a vector for each text, which is sent after prefix. They all have
// the same number of dimensions.
//
// One text that is too long fails a whole request, so while the server is
// otherwise well, a request that fails is halved. So is a single text, which
// gets the mean of its halves' vectors. One that fails even then gets nil.
func (c *Client) Embed(ctx context.Context, prefix string, texts []string) ([][]float32, error) {
	job := embedding{c: c, ctx: ctx, prefix: prefix}
	vectors, err := job.all(texts)
	return vectors, c.describe(err)
}

type embedding struct {
	c      *Client
	ctx    context.Context
	prefix string
	dims   int
}

func (e *embedding) all(texts []string) ([][]float32, error) {
	vectors, err := e.request(texts)
	if !blamesInput(err) {
		return vectors, err
	}
	if _, err := e.request([]string{Probe}); err != nil {
		return nil, err
	}
	if len(texts) == 1 {
		v, err := e.alone(texts[0])
		return [][]float32{v}, err
	}
	first, err := e.all(texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := e.all(texts[len(texts)/2:])
	if err != nil {
		return nil, err
	}
	return slices.Concat(first, second), nil
}

// alone embeds a text that has just failed. It gets a second chance first, since
// a mean is a poorer vector, and is kept for good.
func (e *embedding) alone(text string) ([]float32, error) {
	if vectors, err := e.request([]string{text}); err == nil {
		return vectors[0], nil
	} else if !blamesInput(err) {
		return nil, err
	}
	if len(text) < minSplit {
		return nil, nil
	}
	cut := breakBefore(text, len(text)*3/5)
	halves, err := e.all([]string{text[:cut], text[cut:]})
	if err != nil {
		return nil, err
	}
	sum := make([]float32, e.dims)
	for _, half := range halves {
		if half != nil {
			vector.Quantise(half).AddTo(sum)
		}
	}
	if !vector.Usable(sum) {
		return nil, nil
	}
	return sum, nil
}

func (e *embedding) request(texts []string) ([][]float32, error) {
	request := struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{Model: e.c.model}
	for _, text := range texts {
		request.Input = append(request.Input, e.prefix+text)
	}
	var reply struct {
		Data []struct {
			Index     *int       `json:"index"`
			Embedding []*float32 `json:"embedding"` // llama.cpp writes NaN as null
		} `json:"data"`
	}
	if err := e.c.post(e.ctx, texts, request, &reply); err != nil {
		return nil, err
	}
	at, err := places(len(texts), len(reply.Data), func(i int) *int { return reply.Data[i].Index })
	if err != nil {
		return nil, err
	}
	vectors, dims := make([][]float32, len(texts)), e.dims
	for i, item := range reply.Data {
		v := make([]float32, 0, len(item.Embedding))
		for _, value := range item.Embedding {
			if value != nil {
				v = append(v, *value)
			}
		}
		if len(v) < len(item.Embedding) || !vector.Usable(v) {
			return nil, &replyError{"it gave a vector that is empty, zero or not a number", true}
		}
		if dims != 0 && len(v) != dims {
			return nil, &replyError{reason: "it gave vectors of different lengths"}
		}
		vectors[at[i]], dims = v, len(v)
	}
	e.dims = dims
	return vectors, nil
}

package llamatest

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
)

// GGUF's codes for the types of metadata.
const (
	ggufUint32  uint32 = 4
	ggufFloat32 uint32 = 6
	ggufBool    uint32 = 7
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
)

// gguf builds a model file: metadata, a list of tensors, and their data.
type gguf struct {
	metadata, list, data bytes.Buffer
	keys, tensors        uint64
}

func write(b *bytes.Buffer, values ...any) {
	for _, v := range values {
		if s, ok := v.(string); ok {
			write(b, uint64(len(s)), []byte(s))
		} else if err := binary.Write(b, binary.LittleEndian, v); err != nil {
			panic(err)
		}
	}
}

func align(b *bytes.Buffer) { b.Write(make([]byte, -b.Len()&31)) }

func (g *gguf) set(key string, typeAndValue ...any) {
	g.keys++
	write(&g.metadata, key)
	write(&g.metadata, typeAndValue...)
}

func (g *gguf) tensor(name string, value func() float32, shape ...uint64) {
	g.tensors++
	const float32Tensor = uint32(0)
	write(&g.list, name, uint32(len(shape)), shape, float32Tensor, uint64(g.data.Len()))
	size := uint64(1)
	for _, n := range shape {
		size *= n
	}
	for range size {
		write(&g.data, value())
	}
	align(&g.data)
}

func (g *gguf) bytes() []byte {
	var file bytes.Buffer
	write(&file, []byte("GGUF"), uint32(3), g.tensors, g.keys, g.metadata.Bytes(), g.list.Bytes())
	align(&file)
	return append(file.Bytes(), g.data.Bytes()...)
}

// tinyModel returns a BERT of one layer with random weights, which can embed and
// rerank. Its tokens are single characters, so a long passage is too long for it.
func tinyModel() []byte {
	const width, hidden, context = 32, 64, 512
	tokens := []any{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789.,:-" {
		tokens = append(tokens, "▁"+string(c), string(c))
	}
	var g gguf
	g.set("general.architecture", ggufString, "bert")
	g.set("bert.context_length", ggufUint32, uint32(context))
	g.set("bert.embedding_length", ggufUint32, uint32(width))
	g.set("bert.feed_forward_length", ggufUint32, uint32(hidden))
	g.set("bert.block_count", ggufUint32, uint32(1))
	g.set("bert.attention.head_count", ggufUint32, uint32(4))
	g.set("bert.attention.layer_norm_epsilon", ggufFloat32, float32(1e-12))
	g.set("bert.attention.causal", ggufBool, false)
	g.set("bert.pooling_type", ggufUint32, uint32(1)) // the mean
	g.set("tokenizer.ggml.model", ggufString, "bert")
	g.set("tokenizer.ggml.tokens", append([]any{ggufArray, ggufString, uint64(len(tokens))}, tokens...)...)
	g.set("tokenizer.ggml.token_type_count", ggufUint32, uint32(2))
	for id, role := range []string{"padding", "unknown", "bos", "seperator", "mask"} { //nolint:misspell // llama.cpp's spelling
		g.set("tokenizer.ggml."+role+"_token_id", ggufUint32, uint32(id))
	}
	g.set("tokenizer.ggml.eos_token_id", ggufUint32, uint32(3))

	rng := rand.New(rand.NewPCG(1, 2))
	random := func(spread float64) func() float32 {
		return func() float32 { return float32(rng.NormFloat64() * spread) }
	}
	linear := func(name string, in, out uint64) {
		g.tensor(name+".weight", random(0.1), in, out)
		g.tensor(name+".bias", random(0), out)
	}
	norm := func(name string) {
		g.tensor(name+".weight", func() float32 { return 1 }, width)
		g.tensor(name+".bias", random(0), width)
	}
	g.tensor("token_embd.weight", random(1), width, uint64(len(tokens)))
	g.tensor("token_types.weight", random(0.02), width, 2)
	g.tensor("position_embd.weight", random(0.02), width, context)
	norm("token_embd_norm")
	for _, part := range []string{"q", "k", "v", "output"} {
		linear("blk.0.attn_"+part, width, width)
	}
	norm("blk.0.attn_output_norm")
	linear("blk.0.ffn_up", width, hidden)
	linear("blk.0.ffn_down", hidden, width)
	norm("blk.0.layer_output_norm")
	linear("cls", width, width)
	linear("cls.output", width, 1)
	return g.bytes()
}

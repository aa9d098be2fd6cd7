package history

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/syncd/syncd/engine/internal/wire"
)

// A difference makes one text from another, its base. It holds the lengths of the
// start and the end that the two share, and what lies between them as a zstd frame
// whose dictionary is what lies between them in the base. It has no byte of the
// base that is not also in the text.

const (
	// leastDictionary is the size under which a dictionary saves too little to be worth an encoder.
	leastDictionary = 512
	// mostBetween bounds the memory that an encoder takes. zstd finds few matches further back.
	mostBetween = 4 << 20
)

var errWrongBytes = errors.New("the bytes are not those that the hash names")

// unpacker decodes whole frames. Its options are constant and valid.
var unpacker = sync.OnceValue(func() *zstd.Decoder {
	dec, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(2), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(mostDiffered))
	return dec
})

// subtract returns the difference that makes text from base, or nil if they are too far apart.
func subtract(text, base []byte) []byte {
	start := sharedStart(text, base)
	end := sharedEnd(text[start:], base[start:])
	between, dictionary := text[start:len(text)-end], base[start:len(base)-end]
	if len(between) > mostBetween {
		return nil
	}
	var w wire.Writer
	w.Uint(uint64(start))
	w.Uint(uint64(end))
	if min(len(between), len(dictionary)) < leastDictionary || len(dictionary) > mostBetween {
		return packer().EncodeAll(between, w)
	}
	difference, err := differFor(len(dictionary)).compress(w, between, dictionary)
	if err != nil {
		return nil
	}
	return difference
}

// A differ compresses against dictionaries of up to some size. Each level's table
// of matches covers a larger one than the last. An encoder takes far more memory
// than the usual note, so it is used again.
type differ struct {
	most, window int
	level        zstd.EncoderLevel
	encoders     sync.Pool
}

var differs = [...]*differ{
	{most: 32 << 10, window: 128 << 10, level: zstd.SpeedFastest},
	{most: 256 << 10, window: 1 << 20, level: zstd.SpeedDefault},
	{most: mostBetween, window: 2 * mostBetween, level: zstd.SpeedBetterCompression},
}

func differFor(dictionarySize int) *differ {
	return differs[slices.IndexFunc(differs[:], func(d *differ) bool { return dictionarySize <= d.most })]
}

// compress appends the frame of text to dst.
func (d *differ) compress(dst, text, dictionary []byte) (_ []byte, err error) {
	enc, _ := d.encoders.Get().(*zstd.Encoder)
	if enc == nil {
		enc, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(d.level), zstd.WithWindowSize(d.window),
			zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
		if err != nil {
			return nil, err
		}
	}
	defer d.encoders.Put(enc)
	out := bytes.NewBuffer(dst)
	if err := enc.ResetWithOptions(out, zstd.WithEncoderDictRaw(0, dictionary)); err != nil {
		return nil, err
	}
	_, err = enc.Write(text)
	err = errors.Join(err, enc.Close())
	return out.Bytes(), err
}

// apply returns the text that a difference makes from base, if it has the hash want.
func apply(difference, base []byte, want Hash) ([]byte, error) {
	r := wire.NewReader(difference)
	start, end, size := r.Uint(), r.Uint(), uint64(len(base))
	if r.Err() != nil || start > size || end > size-start {
		return nil, wire.ErrMalformed
	}
	dec, err := zstd.NewReader(nil, zstd.WithDecoderDictRaw(0, base[start:size-end]),
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(mostDiffered))
	if err != nil {
		return nil, err
	}
	defer dec.Close()
	between, err := dec.DecodeAll(r.Rest(), nil)
	if err != nil {
		return nil, err
	}
	return verified(slices.Concat(base[:start], between, base[size-end:]), want)
}

func verified(text []byte, want Hash) ([]byte, error) {
	if sha256.Sum256(text) != want {
		return nil, errWrongBytes
	}
	return text, nil
}

// stride is how many bytes are compared at a time.
const stride = 256

func sharedStart(a, b []byte) (n int) {
	most := min(len(a), len(b))
	for n+stride <= most && bytes.Equal(a[n:n+stride], b[n:n+stride]) {
		n += stride
	}
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}

func sharedEnd(a, b []byte) (n int) {
	most := min(len(a), len(b))
	for n+stride <= most && bytes.Equal(a[len(a)-n-stride:len(a)-n], b[len(b)-n-stride:len(b)-n]) {
		n += stride
	}
	for n < most && a[len(a)-n-1] == b[len(b)-n-1] {
		n++
	}
	return n
}

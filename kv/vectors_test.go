package kv

import (
	"bytes"
	"testing"
)

func TestVectorsLastUntilTheyAreNotRetained(t *testing.T) {
	dir := t.TempDir()
	v, err := OpenVectors(dir, 1)
	must(t, err)
	all := map[VectorKey][]byte{}
	for i := range 2000 {
		all[VectorKey{Model: [8]byte{7: byte(i % 2)}, Passage: [16]byte{0: byte(i >> 8), 15: byte(i)}}] = filler(i, 388)
	}
	must(t, v.Put(all))
	must(t, v.Retain(func(k VectorKey) bool { return all[k] != nil && k.Model[7] == 1 }))
	must(t, v.Close())

	v, err = OpenVectors(dir, 1)
	must(t, err)
	defer v.Close()
	for k, want := range all {
		if k.Model[7] == 0 {
			want = nil
		}
		if got, err := v.Get(k); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%v: got %q, %v", k, got, err)
		}
	}
}

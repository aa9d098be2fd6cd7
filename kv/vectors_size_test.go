package kv

import (
	"bytes"
	"testing"
)

func TestAVectorMayHave256KiB(t *testing.T) {
	v, err := OpenVectors(t.TempDir(), 1)
	must(t, err)
	defer v.Close()
	largest := filler(1, 256<<10)
	must(t, v.Put(map[VectorKey][]byte{{}: largest}))
	if got, err := v.Get(VectorKey{}); err != nil || !bytes.Equal(got, largest) {
		t.Errorf("it came back with %d bytes: %v", len(got), err)
	}
	if v.Put(map[VectorKey][]byte{{}: append(largest, 0)}) == nil {
		t.Error("a larger one was taken")
	}
}

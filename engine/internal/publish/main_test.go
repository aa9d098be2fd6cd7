package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTheEnginesPublicTypesAreUpToDate(t *testing.T) {
	want, err := generate("../..")
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile("../../types.go"); !bytes.Equal(got, want) {
		t.Error("engine/types.go is out of date; run: go generate ./engine")
	}
}

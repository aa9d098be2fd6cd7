// Package torture holds the tests that try to break syncd's guarantees, which
// docs/guarantees.md lists. They run the real binary on Linux, and judge it only
// by its replies and by the files.
//
// Plain `go test` runs a quick form of each from a fixed seed. The build tag
// torture, which `make torture` sets, makes them long and the seed random.
// $SYNCD_TEST_SEED repeats a seed, and $SYNCD_TEST_BINARY tries another binary.
package torture

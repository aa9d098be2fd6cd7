//go:build linux

package torture

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// patience bounds every wait. It is there to end a hang, not to measure speed.
var patience = sized(90*time.Second, 4*time.Minute)

var (
	binary = os.Getenv("SYNCD_TEST_BINARY")
	seed   = uint64(1)
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	if text := os.Getenv("SYNCD_TEST_SEED"); text != "" {
		if seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return fmt.Errorf("SYNCD_TEST_SEED must be a number: %w", err)
		}
	} else if long {
		seed = uint64(rand.Uint32())
	}
	if binary == "" {
		dir, err := os.MkdirTemp("", "syncd-torture-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if err := os.Chmod(dir, 0o755); err != nil { // an ordinary user runs it too
			return err
		}
		binary = filepath.Join(dir, "syncd")
		if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../..").CombinedOutput(); err != nil {
			return fmt.Errorf("building syncd: %w\n%s", err, out)
		}
	}
	m.Run()
	return nil
}

// sized picks a figure for the quick form or for the long one.
func sized[T any](quick, full T) T {
	if long {
		return full
	}
	return quick
}

// seeded prints the seed, and returns the test's own source of chance.
func seeded(t *testing.T) *rand.Rand {
	t.Helper()
	t.Logf("SYNCD_TEST_SEED=%d", seed)
	return rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))
}

// fork returns a source for another goroutine.
func fork(r *rand.Rand) *rand.Rand { return rand.New(rand.NewPCG(r.Uint64(), r.Uint64())) }

// eventually ends the test unless check comes to return nil.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	start := time.Now()
	for delay := 2 * time.Millisecond; ; delay = min(2*delay, 100*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Since(start) > patience {
			t.Fatalf("after %v: %v", patience, err)
		}
		time.Sleep(delay)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package firstgc

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func percentNow() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func collectAndAwait(t *testing.T, what string, done func() bool) {
	t.Helper()
	runtime.GC()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s; GOGC is %d", what, percentNow())
		}
	}
}

func TestOnlyTheFirstCollectionIsDelayed(t *testing.T) {
	cleanups := []metrics.Sample{{Name: "/gc/cleanups/executed:cleanups"}}
	collectAndAwait(t, "the delay set by init did not end", func() bool {
		metrics.Read(cleanups)
		return cleanups[0].Value.Uint64() > 0
	})

	defer debug.SetGCPercent(debug.SetGCPercent(123))
	delay()
	if got := percentNow(); got != 400 {
		t.Fatalf("GOGC is %d before the first collection", got)
	}
	collectAndAwait(t, "the user's setting did not come back", func() bool { return percentNow() == 123 })
}

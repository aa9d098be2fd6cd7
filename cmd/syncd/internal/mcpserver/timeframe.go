package mcpserver

import (
	"strings"
	"time"

	"github.com/syncd/syncd/engine"
)

// startOf returns when a timeframe such as "7d", "2 days ago" or a date begins.
// The empty one is the zero time.
func startOf(timeframe string) (time.Time, error) {
	if strings.TrimSpace(timeframe) == "" {
		return time.Time{}, nil
	}
	from, _, err := engine.ParseTime(timeframe, time.Now())
	return from, err
}

package history

import (
	"bytes"
	"encoding/json"
	"slices"
)

// A bareReply is the fields of a stored reply that say what a write did, and hold nothing
// of a note's text. Any other field, such as a diff or a title, is lost by decoding into it.
// The reply is a write.BatchResult, which lies above this package; a test keeps the two in step.
type bareReply struct {
	Revision uint64 `json:"revision"`
	Indexed  bool   `json:"indexed"`
	Action   string `json:"action,omitempty"`
	Proposal uint64 `json:"proposal,omitempty"`
	Results  []struct {
		Action   string   `json:"action"`
		Path     string   `json:"path"`
		Hash     string   `json:"hash"`
		Revision uint64   `json:"revision"`
		Indexed  bool     `json:"indexed"`
		From     string   `json:"from,omitempty"`
		Merged   bool     `json:"merged,omitempty"`
		Updated  []string `json:"updated"`
		Skipped  []struct {
			Path     string `json:"path"`
			Revision uint64 `json:"revision"`
		} `json:"skipped,omitempty"`
		Proposal    uint64 `json:"proposal,omitempty"`
		BrokenCount int    `json:"broken_count,omitempty"`
	} `json:"results"`
}

// redactReceipts takes all text out of the receipts that name one of a past's paths.
// The receipts stay, so that a write that is sent again is still not made twice.
func (t *Tx) redactReceipts(p past) {
	redacted := map[string]Receipt{}
	t.deleteWhere(receiptsBucket, func(key, value []byte) bool {
		var r Receipt
		var bare bareReply
		if json.Unmarshal(value, &r) != nil || json.Unmarshal(r.Reply, &bare) != nil {
			return true // it answers no retry, and may hold anything
		}
		for path := range p.paths {
			// A reply also quotes notes that were not written, as in a link that broke.
			if quoted, _ := json.Marshal(path); slices.Contains(r.Paths, path) || bytes.Contains(r.Reply, quoted) {
				r.Reply, _ = json.Marshal(bare) // plain data
				redacted[string(key)] = r
				break
			}
		}
		return false
	})
	for key, r := range redacted {
		t.putJSON(receiptsBucket, []byte(key), r)
	}
}

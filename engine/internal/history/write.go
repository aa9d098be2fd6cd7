package history

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"maps"
	"slices"
	"time"
)

// Intent is the record of a write that takes several steps. It is stored before
// the first and removed with the logging of the last, so one that is found at
// start-up belongs to a write that was never acknowledged.
type Intent struct {
	ID    uint64 `json:"id"`
	Steps []Step `json:"steps"`
	Reach int    `json:"reach"` // no step from this one on has been started
}

// Step is one change to the vault: a rename if From is set, else a replacement
// of Old by New, where the zero hash is no file. A file's rename has its hash in Old.
type Step struct {
	Path string   `json:"path"`
	From string   `json:"from,omitempty"`
	Old  TextHash `json:"old,omitzero"`
	New  TextHash `json:"new,omitzero"`
	// Above is the deepest folder over Path that was there before the call. Those below it are the call's.
	Above string `json:"above,omitempty"`
	// TakesFrom is the path that a later step cuts this one's text out of.
	TakesFrom string `json:"takes_from,omitempty"`
	// Modes are those of a file that the step deletes, as in [Change].
	Modes []fs.FileMode `json:"modes,omitempty"`
}

// TextHash is a Hash that is hex in JSON.
type TextHash Hash

// MarshalText implements [encoding.TextMarshaler].
func (h TextHash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *TextHash) UnmarshalText(text []byte) error {
	if len(text) != 2*len(h) {
		return hex.ErrLength
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// SetIntent stores an intent, and gives a new one its ID.
func (t *Tx) SetIntent(in *Intent) {
	if in.ID == 0 {
		var err error
		in.ID, err = t.bucket(intentsBucket).NextSequence()
		t.fail(err)
	}
	t.putJSON(intentsBucket, numberKey(in.ID), in)
}

// SetReach moves a stored intent's Reach, at a cost that does not grow with its steps.
func (t *Tx) SetReach(id uint64, reach int) { t.putJSON(intentsBucket, reachKey(id), reach) }

func reachKey(id uint64) []byte { return append(numberKey(id), 'r') }

// DropIntent removes an intent.
func (t *Tx) DropIntent(id uint64) {
	t.delete(intentsBucket, numberKey(id))
	t.delete(intentsBucket, reachKey(id))
}

// Intents returns the stored intents, oldest first.
func (t *Tx) Intents() (intents []*Intent) {
	for key, value := range t.from(intentsBucket, nil) {
		in := &Intent{}
		if len(key) != len(reachKey(0)) && !t.malformed(intentsBucket, json.Unmarshal(value, in)) {
			t.getJSON(intentsBucket, reachKey(in.ID), &in.Reach)
			intents = append(intents, in)
		}
	}
	return intents
}

// Receipt is the reply to a write that had an idempotency key.
type Receipt struct {
	Request TextHash        `json:"request"`
	Paths   []string        `json:"paths"`
	Time    time.Time       `json:"time"`
	Reply   json.RawMessage `json:"reply"`
}

// Receipt returns the receipt stored under a key.
func (t *Tx) Receipt(key string) (r Receipt, ok bool) {
	ok = t.getJSON(receiptsBucket, shortKey(key), &r)
	return r, ok
}

// SetReceipt stores a receipt.
func (t *Tx) SetReceipt(key string, r Receipt) {
	r.Time = t.stamp(r.Time)
	t.putJSON(receiptsBucket, shortKey(key), r)
}

// Former is the note that last lost a permalink.
type Former struct {
	ID   uint64    `json:"id"`
	Path string    `json:"path"`
	Time time.Time `json:"time"`
}

// DeletedAs returns the key of the [Former] that records which note a folded name last
// deleted. It is no permalink, so that name leads nowhere by it.
func DeletedAs(name string) string { return "\x00deleted as " + name }

// Former returns the note that last lost a folded permalink.
func (t *Tx) Former(permalink string) (f Former, ok bool) {
	ok = t.getJSON(formersBucket, shortKey(permalink), &f)
	return f, ok
}

// SetFormers records that notes lost folded permalinks.
func (t *Tx) SetFormers(formers map[string]Former) {
	byKey := make(map[string]Former, len(formers))
	for permalink, f := range formers {
		byKey[string(shortKey(permalink))] = f
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		t.putJSON(formersBucket, []byte(key), byKey[key])
	}
}

// shortKey makes a key of text that may be empty, or longer than bbolt allows.
func shortKey(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:16]
}

package history

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"iter"
	"time"

	bolt "go.etcd.io/bbolt"
)

type bucket string

// Every value ends in the CRC-32C of its key and the rest of the value.
const (
	metaBucket     bucket = "meta"     // "state" and "witness" to JSON
	changesBucket  bucket = "changes"  // revision to Change
	headsBucket    bucket = "heads"    // path to Head
	versionsBucket bucket = "versions" // hash to the bytes, a difference, or word that they are in a file
	chainsBucket   bucket = "chains"   // a base's hash to its chain's count and size
	rescuedBucket  bucket = "rescued"  // path, NUL and hash to Version
	formersBucket  bucket = "formers"  // folded permalink to Former
	intentsBucket  bucket = "intents"  // id to JSON; id and "r" to its latest Reach
	receiptsBucket bucket = "receipts" // hash of the idempotency key to JSON
)

// buckets lists them all. Open makes any that a file lacks.
var buckets = []bucket{
	metaBucket,
	changesBucket,
	headsBucket,
	versionsBucket,
	chainsBucket,
	rescuedBucket,
	formersBucket,
	intentsBucket,
	receiptsBucket,
	lateSavesBucket,
	overwritesBucket,
	proposalsBucket,
	proposedBucket,
	undosBucket,
}

var (
	stateKey   = []byte("state")
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

type state struct {
	Format   int       `json:"format"`
	Epoch    string    `json:"epoch"`
	Revision uint64    `json:"revision"`
	Floor    uint64    `json:"floor"` // every change after it is still in the log
	Bytes    int64     `json:"bytes"`
	Clock    int64     `json:"clock"` // see Prune
	Root     [2]uint64 `json:"root"`
	Scanned  bool      `json:"scanned"`

	Forgetting string `json:"forgetting,omitempty"` // see Forget
}

// Tx is a transaction. Its first failure sticks, and fails the whole of it.
type Tx struct {
	store   *Store
	tx      *bolt.Tx
	state   state
	err     error
	buckets map[bucket]*bolt.Bucket

	successions []succession // of the changes appended so far
	unlink      []Hash       // versions whose files to remove once it is durable, unless they are needed by then
	rebased     bool         // it has freed a chain from its base
	rebases     uint64       // the store's count when it began
	witness     string       // the name of the witness that it made
}

// SetRoot records which directory the vault was last seen to be.
func (t *Tx) SetRoot(root [2]uint64) { t.state.Root = root }

// SetScanned records that the first scan has finished.
func (t *Tx) SetScanned() { t.state.Scanned = true }

// stamp keeps a clock that was set back from dating a record so early that it
// expires when the clock is set right.
func (t *Tx) stamp(now time.Time) time.Time {
	return time.Unix(0, max(now.UnixNano(), t.state.Clock)).UTC()
}

func (t *Tx) run(fn func(*Tx) error) error {
	err := fn(t)
	return cmp.Or(t.err, err)
}

func (t *Tx) fail(err error) { t.err = cmp.Or(t.err, err) }

func (t *Tx) malformed(b bucket, err error) bool {
	if err != nil {
		t.fail(fmt.Errorf("%w: a record in %q: %w", ErrDamaged, b, err))
	}
	return err != nil
}

func (t *Tx) bucket(b bucket) *bolt.Bucket {
	if t.buckets[b] == nil {
		if t.buckets == nil {
			t.buckets = map[bucket]*bolt.Bucket{}
		}
		t.buckets[b] = t.tx.Bucket([]byte(b))
		if b == changesBucket {
			t.buckets[b].FillPercent = 1 // only ever appended to
		}
	}
	return t.buckets[b]
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// unseal returns a stored value without its checksum, if that is right.
func unseal(key, sealed []byte) ([]byte, bool) {
	n := len(sealed) - 4
	if n < 0 || binary.BigEndian.Uint32(sealed[n:]) != checksum(key, sealed[:n]) {
		return nil, false
	}
	return sealed[:n], true
}

func (t *Tx) checked(b bucket, key, sealed []byte) []byte {
	value, ok := unseal(key, sealed)
	if !ok {
		t.fail(fmt.Errorf("%w: a record in %q fails its checksum", ErrDamaged, b))
	}
	return value
}

func (t *Tx) get(b bucket, key []byte) []byte {
	sealed := t.bucket(b).Get(key)
	if sealed == nil {
		return nil
	}
	return t.checked(b, key, sealed)
}

// put takes over value.
func (t *Tx) put(b bucket, key, value []byte) {
	t.fail(t.bucket(b).Put(key, binary.BigEndian.AppendUint32(value, checksum(key, value))))
}

func (t *Tx) delete(b bucket, key []byte) { t.fail(t.bucket(b).Delete(key)) }

// deleteWhere removes the records that doomed picks.
func (t *Tx) deleteWhere(b bucket, doomed func(key, value []byte) bool) {
	var keys [][]byte
	for key, value := range t.from(b, nil) {
		if doomed(key, value) {
			keys = append(keys, bytes.Clone(key))
		}
	}
	for _, key := range keys {
		t.delete(b, key)
	}
}

func (t *Tx) getJSON(b bucket, key []byte, into any) bool {
	value := t.get(b, key)
	return value != nil && !t.malformed(b, json.Unmarshal(value, into))
}

func (t *Tx) putJSON(b bucket, key []byte, value any) {
	data, err := json.Marshal(value)
	t.fail(err)
	t.put(b, key, data)
}

func (t *Tx) saveState() error {
	t.putJSON(metaBucket, stateKey, t.state)
	return t.err
}

// from yields a bucket's records from a key on.
func (t *Tx) from(b bucket, start []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		c := t.bucket(b).Cursor()
		for key, sealed := c.Seek(start); key != nil; key, sealed = c.Next() {
			if value := t.checked(b, key, sealed); t.err != nil || !yield(key, value) {
				return
			}
		}
	}
}

func numberKey(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

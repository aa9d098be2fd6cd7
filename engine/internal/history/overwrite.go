package history

import (
	"encoding/json"
	"fmt"
	"time"
)

// overwritesBucket maps a lost write's revision to its Overwrite, and revision 0 to
// an overwritesState. Both are JSON.
const overwritesBucket bucket = "overwrites"

// overwritesFormat is the version of what that bucket holds.
const overwritesFormat = 1

// Overwrite is the record of a write that an outside save did not hold. It has
// none of the note's text.
type Overwrite struct {
	Revision uint64    `json:"revision"` // of the write
	By       string    `json:"by"`
	ID       uint64    `json:"id"` // of the file
	Path     string    `json:"path"`
	Line     int       `json:"line"`
	Save     uint64    `json:"save"` // the revision that lost it
	Time     time.Time `json:"time"` // of that save
	// Burst is the first of the saves that came together with this one.
	Burst uint64 `json:"burst"`
	// Within is the later write, lost too, that had rewritten this one's lines.
	Within uint64 `json:"within,omitempty"`
	Told   bool   `json:"told,omitempty"` // its writer has had it in a reply
}

type overwritesState struct {
	Format int    `json:"format"`
	Judged uint64 `json:"judged"`
}

// Overwrites returns the records, oldest write first, and the revision up to
// which they account for the log.
func (t *Tx) Overwrites() (records []Overwrite, judged uint64) {
	var st overwritesState
	if t.getJSON(overwritesBucket, numberKey(0), &st); st.Format > overwritesFormat {
		t.fail(fmt.Errorf("the list of overwritten edits has format %d, %w (this one reads format %d); upgrade syncd", st.Format, ErrNewer, overwritesFormat))
		return nil, 0
	}
	for _, value := range t.from(overwritesBucket, numberKey(1)) {
		var o Overwrite
		if !t.malformed(overwritesBucket, json.Unmarshal(value, &o)) {
			records = append(records, o)
		}
	}
	return records, st.Judged
}

// SetOverwrite stores a record.
func (t *Tx) SetOverwrite(o Overwrite) { t.putJSON(overwritesBucket, numberKey(o.Revision), o) }

// DropOverwrite removes the record of a write.
func (t *Tx) DropOverwrite(revision uint64) { t.delete(overwritesBucket, numberKey(revision)) }

// SetJudged records the revision up to which the records account for the log.
func (t *Tx) SetJudged(revision uint64) {
	t.putJSON(overwritesBucket, numberKey(0), overwritesState{Format: overwritesFormat, Judged: revision})
}

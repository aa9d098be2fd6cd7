package history

import (
	"encoding/json"
	"time"
)

// lateSavesBucket maps the time at which a file was displaced to its LateSave, as JSON.
const lateSavesBucket bucket = "late saves"

// lateSaveLife is how long a LateSave is listed.
const lateSaveLife = 7 * 24 * time.Hour

// LateSave is the record of text that a program wrote to a file which syncd had
// just replaced or removed, and that someone should look at. The text is a rescued
// version of Path.
type LateSave struct {
	Displaced time.Time `json:"displaced"` // tells the saves of one file from another's
	Time      time.Time `json:"time"`
	Path      string    `json:"path"`
	Hash      TextHash  `json:"hash"`
	Merged    bool      `json:"merged,omitempty"` // it is in the file too, and took lines out of it
	Open      bool      `json:"open,omitempty"`   // the program may have written more, unseen
}

func (l LateSave) key() []byte { return numberKey(uint64(l.Displaced.UnixNano())) }

// SetLateSave stores a record, in place of an earlier one of the same displaced
// file, and drops those that are no longer listed.
func (t *Tx) SetLateSave(l LateSave) {
	var earlier LateSave
	if t.getJSON(lateSavesBucket, l.key(), &earlier) && !earlier.Merged {
		l.Merged = false
	}
	t.deleteWhere(lateSavesBucket, func(_, value []byte) bool {
		var old LateSave
		return json.Unmarshal(value, &old) != nil || l.Time.Sub(old.Time) > lateSaveLife
	})
	t.putJSON(lateSavesBucket, l.key(), l)
}

// LateSaves returns the records of the last week, oldest first, but for those
// whose text has been forgotten.
func (t *Tx) LateSaves(now time.Time) (saves []LateSave) {
	for _, value := range t.from(lateSavesBucket, nil) {
		var l LateSave
		if !t.malformed(lateSavesBucket, json.Unmarshal(value, &l)) && now.Sub(l.Time) <= lateSaveLife && t.Has(l.Hash) {
			saves = append(saves, l)
		}
	}
	return saves
}

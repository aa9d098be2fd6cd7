package commit

import (
	"crypto/sha256"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/derived"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/kv"
)

// carryTexts stores anew each text that another release's Badger has of a file that the
// log takes to exist. There may be no other copy, if the file changed while syncd was stopped.
//
// Only the text is read from the old store. Its hash finds the heads that want it, and
// they say the rest. What follows is an ordinary start that has lost Bluge: every file is
// read again, and the text of one that has changed goes to history.
func (c *Committer) carryTexts(from derived.OldStore, to *kv.Store) error {
	wanted, err := c.liveHeads()
	if err != nil {
		return err
	}
	var puts []kv.Put
	var doc uint32
	var size int
	err = from.Records(func(record []byte) error {
		data, err := note.RecordBytes(record)
		if err != nil {
			return nil // the others may be readable
		}
		hash := sha256.Sum256(data)
		for _, head := range wanted[hash] {
			doc++
			put := head.put(doc, data)
			puts, size = append(puts, put), size+len(put.Entry)+len(put.Record)
			if size >= groupBytes {
				if err := to.Apply(puts, nil); err != nil {
					return err
				}
				puts, size = nil, 0
			}
		}
		delete(wanted, hash)
		return nil
	})
	if err != nil {
		return err
	}
	return to.Apply(puts, nil)
}

// A liveHead is the head of a note, a canvas or a base that the log takes to exist.
type liveHead struct {
	history.Head
	path string
}

func (c *Committer) liveHeads() (map[history.Hash][]liveHead, error) {
	heads := map[history.Hash][]liveHead{}
	err := c.history.View(func(t *history.Tx) error {
		for path, head := range t.Heads() {
			if !head.Deleted && sighting.KindOf(path) != catalog.Attachment {
				heads[head.Hash] = append(heads[head.Hash], liveHead{head, path})
			}
		}
		return nil
	})
	return heads, err
}

// put returns what Badger holds of the file with these bytes. Its stat is only a guess.
func (h liveHead) put(doc uint32, data []byte) kv.Put {
	e, record := h.parse(data)
	e.ID, e.Revision = h.ID, h.Revision
	e.Stat, e.Flags = catalog.Stat{Size: h.Size, Mtime: h.Time.UnixNano()}, e.Flags|catalog.Racy
	return kv.Put{Doc: doc, Entry: e.Encode(), Record: record}
}

// parse keeps the text alone if parsing it panics, or one file would stop every
// start. The scan reports that file.
func (h liveHead) parse(data []byte) (e *catalog.Entry, record []byte) {
	defer func() {
		if recover() != nil {
			var plain note.Note
			e = sighting.Describe(h.path, h.Hash, &plain)
			plain.Text, plain.Encoding = note.Decode(data)
			record = plain.AppendRecord(nil)
		}
	}()
	n := sighting.Parse(h.path, data)
	return sighting.Describe(h.path, h.Hash, n), n.AppendRecord(nil)
}

package history

import "bytes"

// ReplaceStandIn puts an attachment's hash, now that it has been read, where the log
// has a stand-in for it: in the change at a revision, and those before it to that file.
func (t *Tx) ReplaceStandIn(revision uint64, standIn, hash Hash) {
	for {
		c, ok := t.Change(revision)
		if !ok || c.Hash != standIn {
			return
		}
		key := numberKey(revision)
		t.put(changesBucket, key, bytes.Replace(t.get(changesBucket, key), standIn[:], hash[:], 1))
		revision = c.Prev
	}
}

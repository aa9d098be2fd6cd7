package kv

import "errors"

// VectorKey names a vector: a hash of the model, and one of the passage.
type VectorKey struct {
	Model   [8]byte
	Passage [16]byte
}

// Vectors is a cache of embeddings. It has a folder of its own, because its
// contents are slow to make and so outlive any rebuild of a [Store]. It is safe
// for concurrent use, until Close.
type Vectors struct{ d *database }

// OpenVectors is like [Open].
func OpenVectors(dir string, version int) (*Vectors, error) {
	d, err := openDatabase(dir, versionValue(vectorsLayout, version), freeSpace)
	if err != nil {
		return nil, err
	}
	return &Vectors{d}, nil
}

// Get returns a vector, which is the caller's to keep, or nil if there is none.
func (v *Vectors) Get(key VectorKey) ([]byte, error) {
	txn := v.d.db.NewTransaction(false)
	defer txn.Discard()
	k := key.bytes()
	sealed, err := get(txn, k)
	if sealed == nil {
		return nil, err
	}
	return unseal(k, sealed)
}

// maxVector fits in one transaction, so a vector is never cut into pieces.
const maxVector = 256 << 10

// Put stores vectors, each of at most 256 KiB.
func (v *Vectors) Put(vectors map[VectorKey][]byte) error {
	v.d.mu.Lock()
	defer v.d.mu.Unlock()
	b := batch{d: v.d}
	for key, data := range vectors {
		if len(data) > maxVector {
			b.err = errors.New("a vector is larger than 256 KiB")
		}
		b.together(len(data))
		b.setSealed(key.bytes(), data)
	}
	return b.commit()
}

// Retain removes the vectors for which keep, which must not call v, is false.
func (v *Vectors) Retain(keep func(VectorKey) bool) error {
	defer v.d.maintain()
	v.d.mu.Lock()
	defer v.d.mu.Unlock()
	txn := v.d.db.NewTransaction(false)
	defer txn.Discard()
	b := batch{d: v.d}
	err := scan(txn, []byte{kindVector}, func(key, _ []byte) error {
		if !keep(vectorKeyOf(key)) {
			b.together(0)
			b.delete(key)
		}
		return nil
	})
	return errors.Join(err, b.commit())
}

// Close closes the cache.
func (v *Vectors) Close() error { return v.d.close() }

package history

import (
	"slices"

	bolt "go.etcd.io/bbolt"
)

// firstBuckets are those that every format has, so a file without one is damaged.
var firstBuckets = []bucket{metaBucket, changesBucket, headsBucket, versionsBucket, rescuedBucket, formersBucket, intentsBucket, receiptsBucket}

// migrate brings the open file to today's format, and makes any bucket that it
// lacks. Every record of format 1 is valid in format 2, so none is rewritten: one
// transaction moves the stamp, and a kill leaves either format whole.
func (s *Store) migrate(st *state) error {
	complete := false
	err := guard(func() error {
		return s.db.View(func(tx *bolt.Tx) error {
			complete = !slices.ContainsFunc(buckets, func(b bucket) bool { return tx.Bucket([]byte(b)) == nil })
			return nil
		})
	})
	if err != nil || complete && st.Format == Format {
		return err
	}
	st.Format = Format
	return classify(guard(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			if err := makeBuckets(tx); err != nil {
				return err
			}
			return (&Tx{tx: tx, state: *st}).saveState()
		})
	}))
}

func makeBuckets(tx *bolt.Tx) error {
	for _, b := range buckets {
		if _, err := tx.CreateBucketIfNotExists([]byte(b)); err != nil {
			return err
		}
	}
	return nil
}

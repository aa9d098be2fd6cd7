package kv

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/dgraph-io/badger/v4"
)

// guard turns a panic inside Badger, or a fault in a file that it has mapped,
// into ErrDamaged.
func guard(fn func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, r)
		}
	}()
	return fn()
}

// get returns the value under key, or nil if there is none.
func get(txn *badger.Txn, key []byte) (value []byte, err error) {
	err = guard(func() error {
		item, err := txn.Get(key)
		if errors.Is(err, badger.ErrKeyNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		// A value that is not in the value log is the item's own copy, and
		// nothing reuses this item.
		return item.Value(func(v []byte) error { value = v; return nil })
	})
	return value, err
}

// scan calls fn, in order, for each key with the prefix. The slices are valid
// only inside fn, which runs outside the guard: its panics are its own.
func scan(txn *badger.Txn, prefix []byte, fn func(key, value []byte) error) error {
	var it *badger.Iterator
	defer func() {
		if it != nil {
			it.Close()
		}
	}()
	var key, value []byte
	keep := func(v []byte) error { value = v; return nil }
	step := func() error {
		if it == nil {
			it = txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
			it.Rewind()
		} else {
			it.Next()
		}
		if key = nil; !it.Valid() {
			return nil
		}
		item := it.Item()
		key = item.Key()
		return item.Value(keep)
	}
	for {
		if err := guard(step); err != nil || key == nil {
			return err
		}
		if err := fn(key, value); err != nil {
			return err
		}
	}
}

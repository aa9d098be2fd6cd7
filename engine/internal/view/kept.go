package view

import (
	"slices"
	"sync"
)

// maxKept bounds the lists of one view. One that is dropped is made again when asked for.
const maxKept = 8

// Kept holds, by name, the lists that cursors are paging through.
type Kept struct {
	mu    sync.Mutex
	lists []keptList // the oldest is first
}

type keptList struct {
	name string
	list any
}

// Get returns a list, or nil.
func (k *Kept) Get(name string) any {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, l := range k.lists {
		if l.name == name {
			return l.list
		}
	}
	return nil
}

// Put keeps a list, in place of any of that name.
func (k *Kept) Put(name string, list any) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.lists = append(k.without(name), keptList{name, list})
	k.lists = slices.Delete(k.lists, 0, max(0, len(k.lists)-maxKept))
}

// Drop forgets a list, if it is there.
func (k *Kept) Drop(name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.lists = k.without(name)
}

func (k *Kept) without(name string) []keptList {
	return slices.DeleteFunc(k.lists, func(l keptList) bool { return l.name == name })
}

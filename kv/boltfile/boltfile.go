// Package boltfile keeps a damaged bbolt file from crashing the process:
// [Survey] reads any bytes at all without a fault, in time linear in their size.
package boltfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"runtime/debug"
)

// bbolt trusts its file: a flipped bit in a page can fault in a goroutine of
// its own, recurse for ever, or hand out a page that is in use. So the file is
// first read here, with every offset checked. The layout is bbolt's version 2.
const (
	headerSize   = 16 // of a page, of an element in one, and of a bucket
	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	bucketFlag   = 0x01
)

var native = binary.NativeEndian

// A survey is one reading of every page of a bbolt file.
type survey struct {
	file     *os.File
	size     uint64
	pageSize uint64
	used     []bool
	buckets  map[string]bool
	visit    func(bucket string, key, value []byte) (whole bool)
	damage   error // the first found
}

// Survey calls visit with each record that it can reach, and returns the first
// damage that it passed over: a bad page, one of buckets missing, or a record
// that visit finds not whole. err is a failure to read the file at all.
func Survey(path string, buckets []string, visit func(bucket string, key, value []byte) (whole bool)) (damage, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	s := &survey{file: f, size: uint64(info.Size()), buckets: map[string]bool{}, visit: visit}
	meta := s.meta()
	if meta == nil {
		return s.damage, nil
	}
	root, freelist, pages := native.Uint64(meta[16:]), native.Uint64(meta[32:]), native.Uint64(meta[40:])
	if pages > s.size/s.pageSize {
		s.found("the file is cut short")
		pages = s.size / s.pageSize
	}
	s.used = make([]bool, max(2, pages))
	s.used[0], s.used[1] = true, true
	s.node("", s.page(root), nil, nil)
	s.freelist(s.page(freelist))
	for id, used := range s.used {
		if !used {
			s.found("page %d is neither in use nor free", id)
		}
	}
	for _, b := range buckets {
		if !s.buckets[b] {
			s.found("%q is missing", b)
		}
	}
	return s.damage, nil
}

func (s *survey) found(format string, args ...any) {
	if s.damage == nil {
		s.damage = fmt.Errorf(format, args...)
	}
}

// meta returns the newer of the two meta pages. bbolt would fall back to the
// older in silence, which loses an acknowledged update.
func (s *survey) meta() []byte {
	first := s.metaAt(0)
	s.pageSize = uint64(os.Getpagesize())
	if first != nil {
		s.pageSize = uint64(native.Uint32(first[8:]))
	}
	second := s.metaAt(s.pageSize)
	if first == nil || second != nil && native.Uint64(second[48:]) > native.Uint64(first[48:]) {
		return second
	}
	return first
}

func (s *survey) metaAt(offset uint64) []byte {
	page := make([]byte, headerSize+64)
	_, err := s.file.ReadAt(page, int64(offset))
	meta, sum := page[headerSize:], fnv.New64a()
	sum.Write(meta[:56])
	pageSize := uint64(native.Uint32(meta[8:]))
	if err != nil || sum.Sum64() != native.Uint64(meta[56:]) || pageSize < uint64(len(page)) {
		s.found("a meta page is damaged")
		return nil
	}
	return meta
}

func (s *survey) claim(id uint64) bool {
	if id >= uint64(len(s.used)) || s.used[id] {
		s.found("page %d is out of range or used twice", id)
		return false
	}
	s.used[id] = true
	return true
}

// page reads a page and its overflow, or returns nil.
func (s *survey) page(id uint64) []byte {
	if !s.claim(id) {
		return nil
	}
	page := make([]byte, s.pageSize)
	_, err := s.file.ReadAt(page, int64(id*s.pageSize))
	if err == nil && native.Uint64(page) != id {
		err = errors.New("it has another page's number")
	}
	if overflow := uint64(native.Uint32(page[12:])); err == nil && overflow > 0 {
		for i := range overflow {
			if !s.claim(id + 1 + i) {
				return nil
			}
		}
		page = make([]byte, (1+overflow)*s.pageSize)
		_, err = s.file.ReadAt(page, int64(id*s.pageSize))
	}
	if err != nil {
		s.found("page %d: %w", id, err)
		return nil
	}
	return page
}

func (s *survey) freelist(page []byte) {
	if page == nil || native.Uint16(page[8:]) != freelistPage {
		s.found("the list of free pages is damaged")
		return
	}
	count, ids := uint64(native.Uint16(page[10:])), page[headerSize:]
	if count == 0xFFFF {
		count, ids = native.Uint64(ids), ids[8:]
	}
	if count > uint64(len(ids)/8) {
		s.found("the list of free pages is damaged")
		return
	}
	for i := range count {
		s.claim(native.Uint64(ids[8*i:]))
	}
}

type element struct {
	key, value []byte
	child      uint64
	isBucket   bool
}

func (s *survey) elements(page []byte) (all []element, branch bool) {
	if len(page) < headerSize {
		s.found("a page is missing")
		return nil, false
	}
	flags, count := native.Uint16(page[8:]), uint64(native.Uint16(page[10:]))
	next := headerSize * (1 + count) // the data is packed, right after the elements
	if flags != branchPage && flags != leafPage || next > uint64(len(page)) {
		s.found("a page's header is damaged")
		return nil, false
	}
	for at := uint64(headerSize); at <= headerSize*count; at += headerSize {
		field := func(i uint64) uint64 { return uint64(native.Uint32(page[at+4*i:])) }
		e := element{isBucket: field(0)&bucketFlag != 0}
		start, keySize, valueSize := at+field(1), field(2), field(3)
		if flags == branchPage {
			e = element{child: native.Uint64(page[at+8:])}
			start, keySize, valueSize = at+field(0), field(1), 0
		}
		if start != next {
			s.found("a page's elements are damaged")
		}
		if next = start + keySize + valueSize; next > uint64(len(page)) {
			s.found("a page's elements are damaged")
			continue
		}
		e.key, e.value = page[start:start+keySize], page[start+keySize:next]
		all = append(all, e)
	}
	return all, flags == branchPage
}

// node reads the subtree of a page, whose keys must lie from low up to high.
func (s *survey) node(b string, page, low, high []byte) {
	elements, branch := s.elements(page)
	for i, e := range elements {
		limit := high
		if i+1 < len(elements) {
			limit = elements[i+1].key
		}
		if bytes.Compare(e.key, low) < 0 || limit != nil && bytes.Compare(e.key, limit) >= 0 {
			s.found("the keys of %q are out of order", cmp.Or(b, "the root"))
		}
		switch {
		case branch:
			s.node(b, s.page(e.child), e.key, limit)
		case b == "" && e.isBucket && len(e.value) >= headerSize && len(e.key) > 0:
			s.buckets[string(e.key)] = true
			top := e.value[headerSize:]
			if root := native.Uint64(e.value); root != 0 {
				top = s.page(root)
			}
			s.node(string(e.key), top, nil, nil)
		default:
			if e.isBucket || !s.visit(b, e.key, e.value) {
				s.found("a record in %q fails its checksum", b)
			}
		}
	}
}

// Guard turns bbolt's panics and faults, on a file that was damaged after it
// was surveyed, into an error that wraps damaged.
func Guard(damaged error, fn func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w: %v", damaged, r)
		}
	}()
	return fn()
}

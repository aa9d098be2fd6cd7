package index

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// heldPostings is how many bytes of postings a segment keeps in memory. Small
	// segments are many and short-lived, and not worth an open file each.
	heldPostings = 512 << 10
	// pageSize is the least that is read from a file and checked.
	pageSize = 1 << 10
	// streamSize is how much is read or written at once by work that goes through a whole file.
	streamSize = 128 * pageSize
)

// A postingsFile is the postings of a large segment, which are read when a query
// asks for them. They are most of an index, and the system's cache has the ones in use.
//
// The file is not mapped: a mapping counts as the process's memory, and is a
// fatal signal if the file is cut short.
type postingsFile struct {
	file *os.File
	size int // of the postings, with which the file starts
	// sums has the CRC-32 of all that comes before each page, and then that of all
	// pages. So the pass that checks the file at first also lets any part be checked later.
	sums    []uint32
	holders atomic.Int64 // the directory while Bluge uses the segment, and each Reader
}

func (f *postingsFile) hold() {
	if f != nil {
		f.holders.Add(1)
	}
}

func (f *postingsFile) release() {
	if f != nil && f.holders.Add(-1) == 0 {
		_ = f.file.Close() // it was only read
	}
}

// openSegment checks a segment's file, and reads all of it but postings of more
// than held bytes. The caller must release the segment's onDisk.
func openSegment(path string, held int) (s *flatSegment, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil || s.onDisk == nil {
			_ = file.Close()
		}
		if errors.Is(err, io.EOF) {
			err = fmt.Errorf("%w: %s is cut short", ErrDamaged, path)
		}
	}()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size, footer := int(info.Size()), make(column, footerSize)
	if _, err := file.ReadAt(footer, int64(max(0, size-footerSize))); err != nil {
		return nil, err
	}
	var onDisk *postingsFile
	var skipped int
	var sum uint32
	if postings := int(footer.at(0)); postings > held && postings <= size-footerSize {
		if onDisk, err = sumPages(file, postings); err != nil {
			return nil, err
		}
		skipped, sum = postings, onDisk.sums[len(onDisk.sums)-1]
	}
	data := make([]byte, size-skipped)
	if _, err := file.ReadAt(data, int64(skipped)); err != nil {
		return nil, err
	}
	if err := checkSum(path, sum, data); err != nil {
		return nil, err
	}
	return parseSegment(data, onDisk)
}

// checkSum checks the end of a file, whose last bytes are a CRC-32 of the rest.
// sum is that of all before data.
func checkSum(path string, sum uint32, data []byte) error {
	n := len(data) - crc32.Size
	if n <= 0 || crc32.Update(sum, crc32.IEEETable, data[:n]) != binary.BigEndian.Uint32(data[n:]) {
		return fmt.Errorf("%w: wrong checksum in %s", ErrDamaged, path)
	}
	return nil
}

func sumPages(file *os.File, size int) (*postingsFile, error) {
	f := &postingsFile{file: file, size: size, sums: make([]uint32, 1, size/pageSize+2)}
	f.hold()
	buf := make([]byte, streamSize)
	for at := 0; at < size; at += len(buf) {
		buf = buf[:min(len(buf), size-at)]
		if _, err := file.ReadAt(buf, int64(at)); err != nil {
			return nil, err
		}
		for page := range slices.Chunk(buf, pageSize) {
			f.sums = append(f.sums, crc32.Update(f.sums[len(f.sums)-1], crc32.IEEETable, page))
		}
	}
	return f, nil
}

// A window is the pages that were last read from a postingsFile.
type window struct {
	ahead int // the least to read at once

	from  *postingsFile
	start int
	data  []byte
}

// windows spare each query its own buffer.
var windows = sync.Pool{New: func() any { return new(window) }}

// read returns a part of the postings, which is valid until the next call.
func (w *window) read(f *postingsFile, start, end int) ([]byte, error) {
	if w.from != f || start < w.start || end > w.start+len(w.data) {
		first, last := start/pageSize, (min(max(end, start+w.ahead), f.size)+pageSize-1)/pageSize
		size := min(last*pageSize, f.size) - first*pageSize
		w.from, w.start, w.data = nil, first*pageSize, slices.Grow(w.data[:0], size)[:size]
		if _, err := f.file.ReadAt(w.data, int64(w.start)); err != nil {
			return nil, fmt.Errorf("%w: reading %s: %w", ErrDamaged, f.file.Name(), err)
		}
		if crc32.Update(f.sums[first], crc32.IEEETable, w.data) != f.sums[last] {
			return nil, fmt.Errorf("%w: %s has changed since it was opened", ErrDamaged, f.file.Name())
		}
		w.from = f
	}
	return w.data[start-w.start : end-w.start], nil
}

package history

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/syncd/syncd/engine/internal/wire"
)

// stored is what the versions bucket says of one version. The record is its size,
// its time and inline. A difference has its size negated, and its base before inline.
type stored struct {
	size   int64
	at     time.Time
	base   Hash   // zero if the version is whole
	inline []byte // a zstd frame, a difference, or nothing if the version is in a file
}

func (v stored) isDifference() bool { return v.base != Hash{} }
func (v stored) inFile() bool       { return len(v.inline) == 0 }

func (p Packed) record(at time.Time) stored { return stored{size: p.stored, at: at, inline: p.inline} }

func (t *Tx) decodeStored(value []byte) (v stored) {
	r := wire.NewReader(value)
	v.size, v.at = r.Int(), time.Unix(r.Int(), 0)
	if v.size < 0 {
		v.size, v.base = -v.size, r.Hash()
	}
	v.inline = r.Rest()
	t.malformed(versionsBucket, r.Err())
	return v
}

func (t *Tx) stored(h Hash) (stored, bool) {
	if value := t.get(versionsBucket, h[:]); value != nil {
		return t.decodeStored(value), true
	}
	return stored{}, false
}

// setStored adds or replaces a version's record.
func (t *Tx) setStored(h Hash, v stored) {
	old, _ := t.stored(h)
	t.state.Bytes += v.size - old.size
	w := make(wire.Writer, 0, len(v.inline)+64)
	if v.isDifference() {
		w.Int(-v.size)
		w.Int(v.at.Unix())
		w.Hash(v.base)
	} else {
		w.Int(v.size)
		w.Int(v.at.Unix())
	}
	t.put(versionsBucket, h[:], append(w, v.inline...))
}

// Has reports whether a version's bytes are kept.
func (t *Tx) Has(h Hash) bool {
	v, kept := t.stored(h)
	if v.isDifference() {
		h = v.base
		v, kept = t.baseOf(v)
	}
	if !kept || !v.inFile() {
		return kept
	}
	_, err := os.Stat(t.store.versionFile(h))
	return err == nil || t.outrun()
}

// outrun reports whether a base's file may have been removed since the transaction
// began, although the versions of its chain are still kept.
func (t *Tx) outrun() bool { return t.rebases != t.store.rebases.Load() }

// Vouches reports whether a version is kept and known to be sound. Records have
// checksums, and a base that is in a file is read to be sure. A whole version in a
// file is not vouched for. Packing and putting a version again mends it.
func (t *Tx) Vouches(h Hash) bool {
	v, kept := t.stored(h)
	if !v.isDifference() {
		return kept && !v.inFile()
	}
	base, kept := t.baseOf(v)
	if !kept || !base.inFile() {
		return kept
	}
	f, err := os.Open(t.store.versionFile(v.base))
	if err != nil {
		return false
	}
	r, err := newVersionReader(f, v.base)
	if err != nil {
		return false
	}
	defer r.Close()
	_, err = io.Copy(io.Discard, r)
	return err == nil
}

// PutAll keeps versions. One that replaces another may be kept as a difference;
// see [Tx.Succeed] and [chain].
//
// Like every method that takes many, it goes in the order of their keys: bbolt
// splits its pages only at the end, so any other costs quadratic time.
func (t *Tx) PutAll(versions []Packed, now time.Time) {
	fresh := make(map[Hash]stored, len(versions))
	for _, p := range versions {
		switch v, kept := t.stored(p.Hash); {
		case !kept || v.isDifference() && !t.Vouches(p.Hash):
			fresh[p.Hash] = p.record(t.stamp(now))
		case v.isDifference() && p.inline == nil:
			t.unlink = append(t.unlink, p.Hash)
		}
	}
	if len(fresh) > 0 && len(t.successions) > 0 {
		t.joinChains(fresh)
	}
	for _, h := range slices.SortedFunc(maps.Keys(fresh), compareHashes) {
		t.setStored(h, fresh[h])
	}
}

// Put keeps a version.
func (t *Tx) Put(p Packed, now time.Time) { t.PutAll([]Packed{p}, now) }

// drop removes a version that no difference needs, and any file that has its name.
func (t *Tx) drop(h Hash) {
	v, _ := t.stored(h)
	t.state.Bytes -= v.size
	t.unlink = append(t.unlink, h)
	t.delete(versionsBucket, h[:])
	t.delete(chainsBucket, h[:])
}

// needsFile reports whether a version is kept in a file.
func (t *Tx) needsFile(h Hash) bool {
	v, kept := t.stored(h)
	return kept && v.inFile()
}

// OpenVersion returns a version's bytes, or ErrGone. If they are not the ones that
// the hash names, it fails, or reading does at the end.
func (s *Store) OpenVersion(h Hash) (io.ReadCloser, error) {
	for {
		rebases := s.rebases.Load()
		r, err := s.openVersion(h)
		if !errors.Is(err, ErrGone) || rebases == s.rebases.Load() {
			return r, err
		}
	}
}

func (s *Store) openVersion(h Hash) (io.ReadCloser, error) {
	var v, base stored
	err := s.View(func(t *Tx) error {
		var kept bool
		if v, kept = t.stored(h); v.isDifference() {
			base, kept = t.baseOf(v)
		}
		if !kept {
			return ErrGone
		}
		v.inline, base.inline = bytes.Clone(v.inline), bytes.Clone(base.inline)
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case v.isDifference():
		text, err := s.unpack(v.base, base)
		if err != nil {
			return nil, err
		}
		if text, err = apply(v.inline, text, h); err != nil {
			return nil, unreadable(h)
		}
		return io.NopCloser(bytes.NewReader(text)), nil
	case !v.inFile():
		return newVersionReader(io.NopCloser(bytes.NewReader(v.inline)), h)
	}
	f, err := os.Open(s.versionFile(h))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrGone
	} else if err != nil {
		return nil, err
	}
	return newVersionReader(f, h)
}

// ReadVersion returns the whole of a version, or ErrGone.
func (s *Store) ReadVersion(h Hash) ([]byte, error) {
	r, err := s.OpenVersion(h)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

type versionReader struct {
	dec    *zstd.Decoder
	source io.Closer
	sum    hash.Hash
	want   Hash
}

// newVersionReader takes over source, which holds a whole version.
func newVersionReader(source io.ReadCloser, want Hash) (io.ReadCloser, error) {
	dec, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(8<<20))
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	return &versionReader{dec, source, sha256.New(), want}, nil
}

func (r *versionReader) Read(p []byte) (int, error) {
	n, err := r.dec.Read(p)
	r.sum.Write(p[:n])
	if err != nil && (!errors.Is(err, io.EOF) || !bytes.Equal(r.sum.Sum(nil), r.want[:])) {
		return 0, unreadable(r.want)
	}
	return n, err
}

func (r *versionReader) Close() error {
	r.dec.Close()
	return r.source.Close()
}

// Rescue keeps bytes that were found at path and are about to be displaced, so
// that they can be found even if no change is ever logged for them.
func (t *Tx) Rescue(path string, p Packed, by string, now time.Time) {
	t.Put(p, now)
	var w wire.Writer
	Version{p.Hash, p.Size, by, t.stamp(now)}.write(&w)
	t.put(rescuedBucket, append([]byte(path+"\x00"), p.Hash[:]...), w)
}

// Rescued returns the versions that were rescued from path.
func (t *Tx) Rescued(path string) (versions []Version) {
	prefix := []byte(path + "\x00")
	for key, value := range t.from(rescuedBucket, prefix) {
		if !bytes.HasPrefix(key, prefix) {
			break
		}
		versions = append(versions, t.decodeRescued(value))
	}
	return versions
}

func (t *Tx) decodeRescued(value []byte) Version {
	r := wire.NewReader(value)
	v := readVersion(&r)
	t.malformed(rescuedBucket, r.Err())
	return v
}

package history

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/syncd/syncd/engine/internal/wire"
)

// inlineLimit is the size above which a version gets a file, named by its hash.
const inlineLimit = 128 << 10

const stagedPattern = "staged-*"

// The options are constant and valid, so NewWriter cannot fail.
var packer = sync.OnceValue(func() *zstd.Encoder {
	enc, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2),
		zstd.WithWindowSize(inlineLimit), zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
	return enc
})

// filePackers are reused because each holds 2 MiB.
var filePackers = sync.Pool{New: func() any {
	enc, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	return enc
}}

// Packed is a version compressed and ready for [Tx.Put].
type Packed struct {
	Hash   Hash
	Size   int64
	stored int64
	inline []byte // nil if it is in a file
	staged string // where that file is until it is installed
}

func (s *Store) versionsDir() string { return filepath.Join(s.dir, "versions") }

func (s *Store) versionFile(h Hash) string {
	return filepath.Join(s.versionsDir(), hex.EncodeToString(h[:])+".zst")
}

// Pack compresses a version.
func (s *Store) Pack(data []byte) (Packed, error) {
	if len(data) > inlineLimit {
		return s.installed(s.stageFile(bytes.NewReader(data)))
	}
	inline := packer().EncodeAll(data, make([]byte, 0, len(data)/2+32))
	return Packed{Hash: sha256.Sum256(data), Size: int64(len(data)), stored: int64(len(inline)), inline: inline}, nil
}

// PackFrom compresses a version of any size, in bounded memory.
func (s *Store) PackFrom(r io.Reader) (Packed, error) { return s.installed(s.Stage(r)) }

// Stage is PackFrom for a version that may not be wanted. [Store.Install] must come
// before it is put, and [Packed.Discard] in the end.
func (s *Store) Stage(r io.Reader) (Packed, error) {
	head, err := io.ReadAll(io.LimitReader(r, inlineLimit+1))
	if err != nil {
		return Packed{}, err
	}
	if len(head) <= inlineLimit {
		return s.Pack(head)
	}
	return s.stageFile(io.MultiReader(bytes.NewReader(head), r))
}

func (s *Store) stageFile(r io.Reader) (p Packed, err error) {
	f, err := os.CreateTemp(s.versionsDir(), stagedPattern)
	if err != nil {
		return p, classify(err)
	}
	defer func() {
		if _ = f.Close(); err != nil {
			_ = os.Remove(f.Name())
		}
	}()
	enc := filePackers.Get().(*zstd.Encoder)
	defer filePackers.Put(enc)
	enc.Reset(f)
	sum := sha256.New()
	p.Size, err = io.Copy(enc, io.TeeReader(r, sum))
	if err = errors.Join(err, enc.Close()); err != nil {
		return p, classify(err)
	}
	sum.Sum(p.Hash[:0])
	if p.stored, err = f.Seek(0, io.SeekCurrent); err != nil {
		return p, err
	}
	p.staged = f.Name()
	return p, classify(f.Sync())
}

// Install gives a staged version's file its name, unless that is done.
func (s *Store) Install(p *Packed) error {
	if p.staged == "" {
		return nil
	}
	if err := rename(p.staged, s.versionFile(p.Hash)); err != nil {
		return err
	}
	p.staged = ""
	return nil
}

// Discard removes a staged version's file, if it was not installed.
func (p *Packed) Discard() {
	if p.staged != "" {
		_ = os.Remove(p.staged) // the next start tries again
	}
}

func (s *Store) installed(p Packed, err error) (Packed, error) {
	if err == nil {
		defer p.Discard()
		err = s.Install(&p)
	}
	return p, err
}

// stored is what the versions bucket says of one version.
type stored struct {
	size   int64
	at     time.Time
	inline []byte
}

func (t *Tx) decodeStored(value []byte) (v stored) {
	r := wire.NewReader(value)
	v.size, v.at = r.Int(), time.Unix(r.Int(), 0)
	v.inline = r.Rest()
	t.malformed(versionsBucket, r.Err())
	return v
}

// Has reports whether a version's bytes are kept.
func (t *Tx) Has(h Hash) bool {
	value := t.get(versionsBucket, h[:])
	if value == nil || len(t.decodeStored(value).inline) > 0 {
		return value != nil
	}
	_, err := os.Stat(t.store.versionFile(h))
	return err == nil
}

// Vouches reports whether a version is kept and known to be whole. One in a
// file is not, short of reading it; packing it again mends it.
func (t *Tx) Vouches(h Hash) bool {
	value := t.get(versionsBucket, h[:])
	return value != nil && len(t.decodeStored(value).inline) > 0
}

// PutAll keeps versions. Like every method that takes many, it goes in the order of
// their keys: bbolt splits its pages only at the end, so any other costs quadratic time.
func (t *Tx) PutAll(versions []Packed, now time.Time) {
	for _, p := range slices.SortedFunc(slices.Values(versions), func(a, b Packed) int { return bytes.Compare(a.Hash[:], b.Hash[:]) }) {
		t.Put(p, now)
	}
}

// Put keeps a version.
func (t *Tx) Put(p Packed, now time.Time) {
	if t.get(versionsBucket, p.Hash[:]) != nil {
		return
	}
	w := make(wire.Writer, 0, len(p.inline)+24)
	w.Int(p.stored)
	w.Int(t.stamp(now).Unix())
	t.put(versionsBucket, p.Hash[:], append(w, p.inline...))
	t.state.Bytes += p.stored
}

func (t *Tx) drop(h Hash) {
	value := t.get(versionsBucket, h[:])
	if value == nil {
		return
	}
	v := t.decodeStored(value)
	if len(v.inline) == 0 {
		t.unlink = append(t.unlink, t.store.versionFile(h))
	}
	t.state.Bytes -= v.size
	t.delete(versionsBucket, h[:])
}

// OpenVersion returns a version's bytes, or ErrGone. Reading fails at the end
// if they are not the ones that the hash names.
func (s *Store) OpenVersion(h Hash) (io.ReadCloser, error) {
	var source io.ReadCloser
	err := s.View(func(t *Tx) (err error) {
		value := t.get(versionsBucket, h[:])
		if value == nil {
			return ErrGone
		}
		if inline := t.decodeStored(value).inline; len(inline) > 0 {
			source = io.NopCloser(bytes.NewReader(bytes.Clone(inline)))
		} else if source, err = os.Open(s.versionFile(h)); errors.Is(err, fs.ErrNotExist) {
			return ErrGone
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	dec, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(8<<20))
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	return &versionReader{dec, source, sha256.New(), h}, nil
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

func (r *versionReader) Read(p []byte) (int, error) {
	n, err := r.dec.Read(p)
	r.sum.Write(p[:n])
	if err != nil && (!errors.Is(err, io.EOF) || !bytes.Equal(r.sum.Sum(nil), r.want[:])) {
		return 0, fmt.Errorf("%w: version %x cannot be read back", ErrDamaged, r.want[:6])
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

// sweepStaged removes what a crash left of versions that were being packed.
func (s *Store) sweepStaged() {
	files, _ := os.ReadDir(s.versionsDir())
	for _, f := range files {
		if staged, _ := filepath.Match(stagedPattern, f.Name()); staged {
			_ = os.Remove(filepath.Join(s.versionsDir(), f.Name()))
		}
	}
}

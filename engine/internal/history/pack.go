package history

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"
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
		return s.installed(s.stageFile(bytes.NewReader(data), int64(len(data))))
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
	return s.stageFile(io.MultiReader(bytes.NewReader(head), r), 0)
}

// stageFile takes a size of 0 for one that is not known. A frame that
// states its size is unpacked into one buffer, instead of a growing one.
func (s *Store) stageFile(r io.Reader, size int64) (p Packed, err error) {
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
	enc.ResetContentSize(f, size)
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

// sweepStaged removes what a crash left of versions that were being packed.
func (s *Store) sweepStaged() {
	files, _ := os.ReadDir(s.versionsDir())
	for _, f := range files {
		if staged, _ := filepath.Match(stagedPattern, f.Name()); staged {
			_ = os.Remove(filepath.Join(s.versionsDir(), f.Name()))
		}
	}
}

package index

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// wordyDocuments returns count documents from doc on, each with 300 of 3,000 terms.
func wordyDocuments(doc, count uint32) (docs []Document) {
	for ; count > 0; doc, count = doc+1, count-1 {
		d := Document{Doc: doc, Length: doc}
		for i := range uint32(300) {
			d.Terms = append(d.Terms, Term{fmt.Sprint("w", (doc*7+i*i%10+10*i)%3000), 1<<28 + doc + i})
		}
		docs = append(docs, d)
	}
	return docs
}

func TestLargeSegmentsStayOnDiskThroughMergesAndOutliveTheirFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x, err := Open(t.TempDir())
		must(t, err)
		defer x.Close()
		m := model{}
		apply := func(add []Document, remove ...uint32) {
			must(t, x.Apply(add, remove))
			m.apply(add, remove)
			time.Sleep(time.Second)
		}
		apply(wordyDocuments(0, 320))
		old, oldModel := mustRead(t, x), model{}
		oldModel.apply(wordyDocuments(0, 320), nil)
		file := old.parts[0].segment.onDisk
		if file == nil || old.parts[0].segment.Size() > file.size/5 {
			t.Fatalf("%d bytes of the segment are in memory", old.parts[0].segment.Size())
		}
		for round := uint32(1); slices.ContainsFunc(currentFiles(t, x), func(f *postingsFile) bool { return f == file }); round++ {
			if round > 40 {
				t.Fatal("the first segment is never merged")
			}
			apply(wordyDocuments(1000*round, 60), round, 50+round, 100+round, 150+round)
		}
		mustHold(t, mustRead(t, x), m)
		must(t, x.Close())
		mustHold(t, old, oldModel)
		old.Close()
		if err := file.file.Close(); !errors.Is(err, os.ErrClosed) {
			t.Errorf("the file stayed open after its last reader: %v", err)
		}
	})
}

func currentFiles(t *testing.T, x *Index) (files []*postingsFile) {
	r := mustRead(t, x)
	defer r.Close()
	for _, p := range r.parts {
		files = append(files, p.segment.onDisk)
	}
	return files
}

func TestDamageToAnOpenSegmentIsNoticedByQueriesAndMerges(t *testing.T) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	for name, damage := range map[string]func(data []byte) []byte{
		"cut short": func(data []byte) []byte { return data[:5000] },
		"changed":   func(data []byte) []byte { data[5000] ^= 1; return data },
	} {
		synctest.Test(t, func(t *testing.T) {
			dir := t.TempDir()
			x, docs := mustOpen(t, dir), wordyDocuments(0, 20)
			must(t, x.Apply(docs, nil))
			time.Sleep(time.Second)
			r, file := mustRead(t, x), filesIn(t, dir, "*.seg")[0]
			right := map[string][]Posting{}
			must(t, r.Terms("", func(term []byte) bool {
				right[string(term)], _ = r.Postings(string(term), nil)
				return true
			}))
			data, err := os.ReadFile(file)
			must(t, err)
			must(t, os.WriteFile(file, damage(data), 0o600))

			noticed := false
			for term, want := range right {
				got, err := r.Postings(term, nil)
				if errors.Is(err, ErrDamaged) {
					noticed = true
				} else if err != nil || !slices.Equal(got, want) {
					t.Fatalf("%s: %q has %v and %v, want %v", name, term, got, err, want)
				}
			}
			for doc := uint32(100); err == nil && doc < 2000; doc += 20 {
				err = x.Apply(wordyDocuments(doc, 20), nil)
				time.Sleep(time.Second)
			}
			if !noticed || !errors.Is(err, ErrDamaged) {
				t.Errorf("%s: noticed by a query is %v, and writes end with %v", name, noticed, err)
			}
		})
	}
}

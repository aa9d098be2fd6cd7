package engine

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/name"
)

// A cloudDrive evicts files in name only, and notes which are downloaded.
type cloudDrive struct {
	mu        sync.Mutex
	evicted   map[string]bool
	offline   bool
	downloads []string
	onOpen    func(path string) // may block
}

func (c *cloudDrive) Evicted(path string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.evicted[path]
}

func (c *cloudDrive) Open(path string) error {
	if c.onOpen != nil {
		c.onOpen(path)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.evicted[path] && c.offline {
		return errors.New("the network is unreachable")
	} else if c.evicted[path] {
		c.evicted[path], c.downloads = false, append(c.downloads, path)
	}
	return nil
}

func (c *cloudDrive) set(offline bool, evict ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offline = offline
	for _, path := range evict {
		c.evicted[path] = true
	}
}

func (c *cloudDrive) wantDownloads(t *testing.T, want ...string) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	wantStrings(t, c.downloads, want...)
}

func layCloudVault(t *testing.T, files map[string]string) (*testVault, *cloudDrive) {
	v, cloud := layVault(t, files), &cloudDrive{evicted: map[string]bool{}}
	v.seams.vault.Cloud = cloud
	return v, cloud
}

// holdAttachments keeps each reading of an attachment waiting until release is called.
func (c *cloudDrive) holdAttachments(t *testing.T) (release func()) {
	gate := make(chan struct{})
	c.onOpen = func(path string) {
		if !name.IsNote(path) {
			<-gate
		}
	}
	release = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	return release
}

// loggedHashes returns the whole change log, as "kind path hash".
func (v *testVault) loggedHashes() (lines []string) {
	v.t.Helper()
	list, err := v.Changes(v.t.Context(), owner, ChangesRequest{})
	v.must(err)
	for _, c := range list.Changes {
		lines = append(lines, c.Kind+" "+c.Path+" "+c.Hash)
	}
	return lines
}

func (v *testVault) listedHashes() (lines []string) {
	v.t.Helper()
	list, err := v.Files(v.t.Context(), owner, FilesRequest{})
	v.must(err)
	for _, f := range list.Files {
		lines = append(lines, f.Path+" "+f.Hash)
	}
	return lines
}

func (v *testVault) findsWord(word string) bool {
	v.t.Helper()
	found, err := v.Search(v.t.Context(), owner, SearchRequest{Query: word})
	v.must(err)
	return len(found.Hits) > 0
}

func TestAVaultIsReadyAndWritableBeforeAnyAttachmentIsRead(t *testing.T) {
	v, cloud := layCloudVault(t, map[string]string{"film.mp4": "frames"})
	release := cloud.holdAttachments(t)
	v.open()
	v.do(owner, put("n.md", "![[film.mp4]]\n"))
	v.do(owner, Move{From: "n.md", To: "m.md"})
	revision := v.Status(owner).Revision
	release()
	if got := v.sync().Revision; got != revision {
		t.Errorf("reading it took the revision from %d to %d", revision, got)
	}
	wantStrings(t, v.loggedHashes()[:1], "created film.mp4 "+hashOf("frames"))
	v.agree()
}

func TestARequestForAHashJoinsTheReadingThatIsUnderWay(t *testing.T) {
	v, cloud := layCloudVault(t, map[string]string{"film.mp4": "frames"})
	var readings atomic.Int64
	begun, release := make(chan struct{}), make(chan struct{})
	cloud.onOpen = func(path string) {
		if path == "film.mp4" && readings.Add(1) == 1 {
			close(begun)
			<-release
		}
	}
	v.open()
	<-begun
	ctx, cancel := context.WithCancel(t.Context())
	cancel() // so that it returns where it would wait
	_, _, err := v.reconciler.HashAttachment(ctx, "film.mp4")
	if n := readings.Load(); n != 1 || !errors.Is(err, context.Canceled) {
		t.Errorf("the file was opened %d times, and the request ended with %v", n, err)
	}
	close(release)
	wantStrings(t, v.listedHashes(), "film.mp4 "+hashOf("frames"))
}

func TestAnAttachmentThatIsMovedBeforeItIsReadKeepsItsHistory(t *testing.T) {
	v, cloud := layCloudVault(t, map[string]string{"a.png": "pixels"})
	cloud.set(true, "a.png")
	v.open()
	v.rename("a.png", "b.png")
	v.sync()
	wantStrings(t, v.loggedHashes(), "created a.png "+hashOf("pixels"), "moved b.png "+hashOf("pixels"))
}

func TestWhatHappenedToAttachmentsWhileClosedIsLoggedWithoutWaitingForThem(t *testing.T) {
	v, cloud := layCloudVault(t, map[string]string{"moved.png": "one", "grown.png": "two", "redrawn.png": "three", "touched.png": "four"})
	v.open()
	v.sync()
	var release func()
	v.reopen(func() {
		release = cloud.holdAttachments(t)
		v.rename("moved.png", "d/moved.png")
		v.write("grown.png", "two and more")
		v.write("redrawn.png", "THREE")
		for _, path := range []string{"redrawn.png", "touched.png"} {
			v.must(os.Chtimes(v.abs(path), time.Time{}, time.Now().Add(-time.Hour)))
		}
	})
	release()
	v.sync()
	wantStrings(t, slices.Sorted(slices.Values(v.loggedHashes()[4:])),
		"moved d/moved.png "+hashOf("one"), "updated grown.png "+hashOf("two and more"), "updated redrawn.png "+hashOf("THREE"))
	v.agree()
}

func TestAnEvictedAttachmentIsDownloadedOnlyWhenItIsAskedFor(t *testing.T) {
	v, cloud := layCloudVault(t, map[string]string{"d/film.mp4": "frames", "here.png": "pixels"})
	cloud.set(false, "d/film.mp4", "e/film.mp4")
	v.open()
	wantStrings(t, v.listedHashes(), "d/film.mp4 ", "here.png "+hashOf("pixels"))
	v.sync()
	cloud.set(false, "here.png", "there.png")
	v.rename("d", "e")
	v.rename("here.png", "there.png")
	_, err := v.Reindex(t.Context(), owner)
	v.must(err)
	v.agree()
	v.reopen()
	wantStrings(t, v.listedHashes(), "e/film.mp4 ", "there.png "+hashOf("pixels"))
	cloud.wantDownloads(t)

	cloud.set(true)
	_, _, err = v.OpenFile(t.Context(), owner, "e/film.mp4")
	wantCode(t, err, CodeVaultUnavailable)
	cloud.set(false)
	content, file, err := v.OpenFile(t.Context(), owner, "e/film.mp4")
	v.must(err)
	data, err := io.ReadAll(content)
	if v.must(errors.Join(err, content.Close())); string(data) != "frames" || file.Hash != hashOf("frames") {
		t.Errorf("read %q with the hash %s", data, file.Hash)
	}
	cloud.wantDownloads(t, "e/film.mp4")
	v.sync()
	wantStrings(t, slices.Sorted(slices.Values(v.loggedHashes())),
		"created d/film.mp4 "+hashOf("frames"), "created here.png "+hashOf("pixels"),
		"moved e/film.mp4 "+hashOf("frames"), "moved there.png "+hashOf("pixels"))
}

func TestAnEvictedNoteKeepsWhatWasIndexed(t *testing.T) {
	for how, evict := range map[string]func(*testVault, *cloudDrive){
		"marked":                        func(_ *testVault, c *cloudDrive) { c.set(true, "d/n.md") },
		"marked, and changed elsewhere": func(v *testVault, c *cloudDrive) { c.set(true, "d/n.md"); v.write("d/n.md", "not here yet\n") },
		"marked, with no size":          func(v *testVault, c *cloudDrive) { c.set(true, "d/n.md"); v.write("d/n.md", "") },
		"replaced by a stub":            func(v *testVault, _ *cloudDrive) { v.write("d/.n.md.icloud", "bplist"); v.remove("d/n.md") },
	} {
		t.Run(how, func(t *testing.T) {
			v, cloud := layCloudVault(t, map[string]string{"d/n.md": "compost\n"})
			v.open()
			evict(v, cloud)
			for _, then := range []func(){v.settle, func() { v.reopen() }, func() { _, _ = v.Reindex(t.Context(), owner) }} {
				then()
				n, err := v.Read(t.Context(), owner, ReadRequest{ID: "d/n.md"})
				if v.must(err); n.Content != "compost\n" || !v.findsWord("compost") || len(v.loggedHashes()) != 1 {
					t.Fatalf("the note reads %q, and the log is %q", n.Content, v.loggedHashes())
				}
			}
			v.agree()
			before := v.disk()
			v.refuse(CodeVaultUnavailable, owner, put("d/n.md", "over it\n"))
			if after := v.disk(); len(after) != 1 || after["d/n.md"] != before["d/n.md"] {
				t.Errorf("the files are %q", after)
			}

			cloud.set(false)
			v.write("d/n.md", "mulch\n")
			v.remove("d/.n.md.icloud")
			v.sync()
			wantStrings(t, v.loggedHashes()[1:], "updated d/n.md "+hashOf("mulch\n"))
		})
	}
}

func TestAnEvictedNoteIsDownloadedOnlyIfItIsNotIndexed(t *testing.T) {
	v, cloud := layCloudVault(t, map[string]string{"n.md": "compost\n"})
	cloud.set(false, "n.md")
	v.open()
	v.reopen(func() { cloud.set(false, "n.md") })
	if v.sync(); !v.findsWord("compost") {
		t.Error("it is not indexed")
	}
	cloud.wantDownloads(t, "n.md")
}

func TestAStubIsAProblemIfItsNoteWasNeverSeenAndItsRemovalIsADeletion(t *testing.T) {
	v := newVault(t, map[string]string{".never.md.icloud": "bplist", "n.md": "compost\n"})
	list, err := v.Problems(t.Context(), owner, ProblemsRequest{Kind: "unreadable"})
	if v.must(err); len(list.Problems) != 1 || list.Problems[0].Path != "never.md" {
		t.Errorf("the problems are %v", list.Problems)
	}
	v.write(".n.md.icloud", "bplist")
	v.remove("n.md")
	v.settle()
	v.remove(".n.md.icloud")
	v.settle()
	wantStrings(t, v.loggedHashes()[1:], "deleted n.md ")
}

func TestWhereItPollsTheLastNotesAndTheirFoldersAreSeenBetweenScans(t *testing.T) {
	v := layVault(t, map[string]string{"d/e/typing.md": "first\n"}, func(o *Options) { o.Poll = true })
	v.open()
	// A scan of the whole vault lists this file, and the looks between scans never do.
	const cold = "d/cold.png"
	for _, c := range []struct{ path, word string }{{"d/e/typing.md", "second"}, {"d/e/new.md", "third"}, {"d/e/f/new.md", "fourth"}} {
		for try := 0; ; try++ {
			word := c.word + strings.Repeat("x", try)
			v.write(cold, word)
			v.write(c.path, word)
			for !v.findsWord(word) {
				time.Sleep(10 * time.Millisecond)
			}
			v.must(v.reconciler.CatchUp(t.Context()))
			if !slices.Contains(v.listedHashes(), cold+" "+hashOf(word)) {
				break
			}
			if v.remove(c.path); try == 3 { // one scan may fall in by chance
				t.Fatalf("%s is only ever found by a scan", c.path)
			}
		}
	}
}

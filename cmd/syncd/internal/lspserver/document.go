package lspserver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/syncd/syncd/engine"
)

// maxHeld bounds the texts that are remembered, by their hashes, as ones that a buffer has held.
const maxHeld = 256

// A buffer is one version of an open note.
type buffer struct {
	key, uri uri.URI // canonical, and as the editor spells it
	file     string
	text     string
	version  int32
	saved    bool // the text is known to be the file's
}

// A document is an open note. The server's lock guards it.
type document struct {
	buffer
	path  string // in the vault, once that is known
	wake  signal
	close context.CancelFunc

	// catchingUp is held from asking how the text stands until an offer that comes of it is recorded.
	catchingUp sync.Mutex
	base       *engine.Ancestor
	held       []string
	events     int    // counts what would outdate an answer that is on its way
	inStep     bool   // the file has not changed since base
	typedIn    bool   // it has been edited since it last matched its file
	gone       string // what took its file away
	saveBegan  time.Time
	standing   engine.CatchUp
	offer      *offer
	declined   declined
}

func (d *document) setText(text string, version int32) {
	d.text, d.version, d.saved = text, version, false
	d.events++
	d.hold(text)
}

// wakeAll needs s.mu. One buffer's headings decide whether another's links are broken.
func (s *server) wakeAll() {
	for _, d := range s.documents {
		d.wake.send()
	}
}

func (d *document) hold(text string) {
	if len(d.held) == maxHeld { // the first stays: it may be what was opened or reloaded
		d.held = append(d.held[:1:1], d.held[maxHeld/2:]...)
	}
	sum := sha256.Sum256([]byte(text))
	d.held = append(d.held, hex.EncodeToString(sum[:]))
}

// rebase records a version of the file that the text descends from.
func (d *document) rebase(base engine.Ancestor) {
	if d.base == nil || d.base.Text != base.Text {
		d.held = nil
		d.hold(d.text)
	}
	d.base = &base
}

// hear takes a change from the feed.
func (d *document) hear(change engine.Change) {
	if d.path != "" && d.path != change.Path && d.path != change.From {
		return
	}
	d.inStep, d.saved, d.gone = false, false, ""
	d.events++
	switch by := writerName(change.By); {
	case d.path == "":
	case change.Kind == "deleted":
		d.gone = fmt.Sprintf("%s deleted this note; saving makes it again", by)
	case d.path != change.Path:
		d.gone = fmt.Sprintf("%s moved this note to %s; saving here makes a second copy", by, change.Path)
	}
}

func (s *server) didOpen(req *jsonrpc2.Request) error {
	p, err := decode[protocol.DidOpenTextDocumentParams](req)
	if err != nil {
		return err
	}
	item := p.TextDocument
	if !item.URI.IsFile() || !engine.IsNote(item.URI.FsPath()) {
		return nil
	}
	var sent struct{ TextDocument struct{ URI string } } // the library respells URIs
	if err := json.Unmarshal(req.Params(), &sent); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(s.life)
	d := &document{buffer: buffer{key: item.URI, uri: uri.URI(sent.TextDocument.URI), file: item.URI.FsPath()}, wake: newSignal(), close: cancel}
	d.setText(item.Text, item.Version)
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.documents[d.key]; old != nil {
		old.close()
	}
	s.documents[d.key] = d
	s.spawn(func() { s.watch(ctx, d) })
	s.wakeAll()
	s.link.retry.send()
	return nil
}

func (s *server) didChange(p *protocol.DidChangeTextDocumentParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.documents[p.TextDocument.URI]
	if d == nil {
		return nil
	}
	for _, change := range p.ContentChanges {
		whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument)
		if !ok { // edits made from a text that is no longer the editor's would do harm
			d.close()
			delete(s.documents, d.key)
			return errors.New("the server asked for whole texts, and got a part; the note is left alone until it is opened again")
		}
		d.setText(whole.Text, p.TextDocument.Version)
		d.typedIn = true
		d.wake.send()
		s.typed = true
		if d.offer != nil && d.text == d.offer.After {
			d.rebase(d.offer.Base)
			d.offer, d.standing = nil, engine.CatchUp{}
		}
	}
	return nil
}

func (s *server) didSave(p *protocol.DidSaveTextDocumentParams) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.documents[p.TextDocument.URI]; d != nil {
		saved := engine.Ancestor{Text: *cmp.Or(p.Text, &d.text)}
		if d.base != nil {
			saved.Revision = d.base.Revision
		}
		d.rebase(saved)
		d.offer, d.standing, d.declined = nil, engine.CatchUp{}, declined{}
		d.inStep, d.typedIn, d.gone, d.saveBegan = false, saved.Text != d.text, "", time.Time{}
		d.events++
		d.wake.send()
	}
	return nil
}

func (s *server) didClose(p *protocol.DidCloseTextDocumentParams) error {
	s.mu.Lock()
	d := s.documents[p.TextDocument.URI]
	delete(s.documents, p.TextDocument.URI)
	located := d != nil && d.path != ""
	s.wakeAll()
	s.mu.Unlock()
	if d != nil {
		d.close()
	}
	if located {
		s.publishing.Lock()
		defer s.publishing.Unlock()
		s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: d.uri, Diagnostics: []protocol.Diagnostic{}})
	}
	return nil
}

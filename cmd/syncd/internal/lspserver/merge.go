package lspserver

import (
	"context"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/syncd/syncd/engine"
)

// This file brings a change on disk into a buffer that has changes of its own.
//
// The daemon works out the merge. What is hard here is to know whether the editor took
// it: Neovim says "applied" of an edit that it dropped as outdated, and tells of the
// changes that it made in several messages, some time later. So an offer stays open, and
// no other is made, until the buffer's text shows what became of it.

const (
	// settleTime is how long after its answer an editor has to send its changes. Emacs takes half a second.
	settleTime = time.Second
	// maxDeclines is how often one change is offered to an editor that is being typed in.
	maxDeclines = 3
	// saveWait is the longest that a save is held up.
	saveWait = 700 * time.Millisecond
)

// An offer is a merge that the editor has been sent.
type offer struct {
	engine.Offer
	version  int32
	answered bool
	refused  bool
	settled  bool // settleTime has passed since the answer
}

// declined counts the refusals of one text of the file.
type declined struct {
	text  string
	times int
}

// catchUp asks how a document stands to its file, if that may have changed. It returns
// the edits to send, if any, and the offer that it has recorded for them.
//
// A save cannot wait for an offer to settle, and need not: the editor has sent all its changes.
func (s *server) catchUp(ctx context.Context, v *Vault, d *document, saving bool) ([]engine.TextEdit, *offer, error) {
	d.catchingUp.Lock()
	defer d.catchingUp.Unlock()
	s.mu.Lock()
	req := engine.CatchUpRequest{Path: d.path, Text: d.text, Unit: s.editor.unit, Base: d.base, Held: slices.Clone(d.held)}
	open, events := d.offer, d.events
	needed := !d.inStep || saving
	if open != nil {
		req.Offer = &open.Offer
		// With no change since, one that it claims to have applied may be yet to come.
		needed = (open.settled || saving && open.answered) && (open.refused || d.version != open.version)
	}
	midSave := !saving && time.Since(d.saveBegan) < settleTime
	s.mu.Unlock()
	if needed && midSave { // half of the editor's own save must not be taken for a change
		d.wake.send()
	}
	if !needed || midSave {
		return nil, nil, nil
	}
	var reply engine.CatchUp
	if _, err := v.API.Call(ctx, bufferRoute("catch-up", req), &reply); err != nil {
		return nil, nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if d.events != events || reply.State == "unsettled" {
		d.wake.send()
		return nil, nil, nil
	}
	d.rebase(reply.Base)
	d.offer, d.standing, d.inStep = nil, reply, reply.State == "current" && !reply.Stale
	if d.saved = d.inStep && d.gone == "" && reply.Base.Text == d.text; d.saved {
		d.typedIn = false
	}
	if reply.Offer == nil || !s.mayMerge() || d.declined.text == reply.Offer.Base.Text && d.declined.times >= maxDeclines {
		return nil, nil, nil
	}
	d.offer, d.held = &offer{Offer: *reply.Offer, version: d.version}, nil
	return reply.Edits, d.offer, nil
}

// mayMerge needs s.mu. An edit without a version could land in text that it was not made for.
func (s *server) mayMerge() bool {
	return s.merging && !s.opts.NoMerge && s.editor.appliesEdits && s.editor.versionsEdits
}

// send makes an offer, and waits for it to settle.
func (s *server) send(ctx context.Context, d *document, o *offer, edits []engine.TextEdit) {
	var edit protocol.WorkspaceEdit
	s.editor.addEdits(&edit, d.uri, &o.version, edits)
	s.settle(ctx, d, o, s.apply(ctx, nil, &edit) != nil)
}

func (s *server) settle(ctx context.Context, d *document, o *offer, refused bool) {
	s.mu.Lock()
	o.answered, o.refused = true, refused
	s.mu.Unlock()
	d.wake.send()
	sleep(ctx, settleTime)

	s.mu.Lock()
	defer s.mu.Unlock()
	o.settled = true
	d.wake.send()
	if !refused {
		return
	}
	if d.declined.text != o.Base.Text {
		d.declined = declined{text: o.Base.Text}
	}
	if d.declined.times++; d.version == o.version { // it was not refused for being outdated
		d.declined.times = maxDeclines
	}
}

// willSave merges in what has come since the last look, so that the save holds it.
// Whatever goes wrong, the save goes ahead.
func (c *call) willSave(ctx context.Context, p *protocol.WillSaveTextDocumentParams) (any, error) {
	c.mu.Lock()
	d := c.documents[p.TextDocument.URI]
	located := d != nil && d.path != ""
	if located {
		d.saveBegan = time.Now()
	}
	c.mu.Unlock()
	if c.vault == nil || !located {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, saveWait)
	defer cancel()
	found := make(chan []engine.TextEdit)
	c.mu.Lock()
	c.spawn(func() { // it may have to wait for the document's own goroutine
		edits, o, _ := c.catchUp(ctx, c.vault, d, true)
		late := false
		select {
		case found <- edits:
		case <-ctx.Done():
			late = true
		}
		if o != nil {
			c.settle(c.life, d, o, late)
		}
	})
	c.mu.Unlock()
	select {
	case edits := <-found:
		return textEdits(edits), nil
	case <-ctx.Done():
		return nil, nil
	}
}

package lspserver

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/reserve"
)

const (
	typingPause = 50 * time.Millisecond  // lets a burst of keys or changes count as one
	restTime    = 150 * time.Millisecond // between two looks at one document
	staleRetry  = time.Second
)

// watch keeps one document merged and its diagnostics true, until it is closed.
func (s *server) watch(ctx context.Context, d *document) {
	var shown *protocol.PublishDiagnosticsParams
	var again <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.wake:
		case <-again:
		}
		sleep(ctx, typingPause)
		now, whole := s.look(ctx, d)
		if again = nil; !whole {
			again = time.After(staleRetry)
		}
		if now != nil && !reflect.DeepEqual(now, shown) {
			s.publishing.Lock()
			if shown = now; ctx.Err() == nil {
				s.notify(protocol.MethodTextDocumentPublishDiagnostics, now)
			}
			s.publishing.Unlock()
		}
		sleep(ctx, restTime)
	}
}

// look returns a document's diagnostics, or nil if there is nothing to say. It is worth
// repeating unless whole is set.
func (s *server) look(ctx context.Context, d *document) (_ *protocol.PublishDiagnosticsParams, whole bool) {
	v := s.link.vault.Load()
	if v == nil {
		return nil, true // a new feed wakes it
	}
	path, inside := v.Locate(d.file)
	if !inside {
		return nil, true
	}
	s.mu.Lock()
	d.path = path
	s.mu.Unlock()
	edits, o, err := s.catchUp(ctx, v, d, false)

	s.mu.Lock()
	if o != nil {
		s.spawn(func() { s.send(ctx, d, o, edits) })
	}
	b, found := d.buffer, s.diskDiagnostics(d)
	s.mu.Unlock()
	c := s.newCall()
	c.vault = v
	editing, _ := c.editing(b)
	var inspection engine.Inspection
	var reserved reserve.List
	if err == nil {
		_, err = v.API.Call(ctx, bufferRoute("inspect", editing), &inspection)
	}
	if err == nil {
		_, err = v.API.Call(ctx, client.Request{Path: "/v1/reservations", Query: map[string]string{"path": path}}, &reserved)
	}
	switch {
	case isHidden(err):
		return nil, true
	case client.Code(err) == engine.CodeTooLarge:
		found = append(found, diagnostic(protocol.DiagnosticSeverityWarning, "too_large", engine.Extent{}, err.Error()))
	case err != nil:
		return nil, false
	}
	for _, f := range inspection.Findings {
		if f.Kind != "broken_link" || !inspection.Stale { // its file may be yet to be indexed
			found = append(found, diagnostic(protocol.DiagnosticSeverityWarning, f.Kind, f.Extent, f.Message))
		}
	}
	for _, lease := range reserved.Leases {
		found = append(found, diagnostic(protocol.DiagnosticSeverityInformation, "reserved", engine.Extent{}, describeLease(lease)))
	}
	return &protocol.PublishDiagnosticsParams{URI: b.uri, Version: protocol.NewOptional(b.version), Diagnostics: found}, !inspection.Stale
}

// diskDiagnostics tells of the changes on disk that a save would undo. The caller holds s.mu.
func (s *server) diskDiagnostics(d *document) []protocol.Diagnostic {
	found := []protocol.Diagnostic{}
	add := func(code string, at engine.Extent, message string) {
		found = append(found, diagnostic(protocol.DiagnosticSeverityWarning, code, at, message))
	}
	var names []string
	for _, by := range d.standing.Writers {
		names = append(names, writerName(by))
	}
	who := strings.Join(names, " and ")
	const advice = "; saving would overwrite that, so reload the note or copy the change in"
	switch o := d.offer; {
	case d.gone != "":
		add("gone", engine.Extent{}, d.gone)
	case o != nil && !o.refused && (!o.settled || d.version != o.version): // it is on its way in
	case d.standing.State == "clashes":
		for _, at := range d.standing.Clashes {
			add("merge_conflict", at, who+" changed these lines on disk, and so have you"+advice)
		}
	case d.standing.State == "merges" && s.mayMerge():
		add("changed_on_disk", engine.Extent{}, who+" changed this note on disk, and the editor did not take the change"+advice)
	// A buffer that was edited back to its old text may still count as unsaved, and not be reloaded.
	case d.standing.State == "merges", d.standing.State == "behind" && d.typedIn:
		add("changed_on_disk", engine.Extent{}, who+" changed this note on disk"+advice)
	}
	return found
}

func writerName(by string) string {
	if by == engine.ByDisk {
		return "another program"
	}
	return by
}

func describeLease(l reserve.Lease) string {
	text := fmt.Sprintf("%s has reserved this note until %s", l.Agent, l.Expires.Local().Format("Jan 2 15:04"))
	if !l.Exclusive {
		text += " (shared)"
	}
	if l.Reason != "" {
		text += ": " + l.Reason
	}
	return text
}

func diagnostic(severity protocol.DiagnosticSeverity, code string, at engine.Extent, message string) protocol.Diagnostic {
	return protocol.Diagnostic{
		Range: rangeOf(at), Severity: severity, Code: protocol.String(code), Source: protocol.NewOptional("syncd"), Message: protocol.String(message),
	}
}

package read

import (
	"context"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lookup"
)

// Timeline is a page of all that happened to a file, newest first.
//
//syncd:public
type Timeline struct {
	Paged
	Path     string          `json:"path"`
	Hash     string          `json:"hash" doc:"Of the file now; empty if it is deleted"`
	Versions int             `json:"versions" doc:"How many of the entries are versions"`
	Entries  []TimelineEntry `json:"entries"`
}

// TimelineEntry is a version of a file, a move of it, or its deletion.
//
//syncd:public
type TimelineEntry struct {
	Kind     string    `json:"kind" enum:"created,updated,rescued,moved,deleted"`
	Revision uint64    `json:"revision" doc:"0 if that is not known"`
	Path     string    `json:"path" doc:"Where the file was then"`
	From     string    `json:"from,omitempty" doc:"The path before a move"`
	Hash     string    `json:"hash" doc:"Empty for a move or a deletion"`
	Before   string    `json:"before" doc:"The hash of the next older version that is kept, if there is one"`
	Size     int64     `json:"size"`
	By       string    `json:"by"`
	Time     time.Time `json:"time"`
	Repair   bool      `json:"repair,omitempty" doc:"It only mended links, after a move or a rename"`
}

// Timeline lists a file's versions, as History does, with its moves and deletions among them.
func (vw *View) Timeline(ctx context.Context, req HistoryRequest) (Timeline, error) {
	r, p, err := vw.beginPast(ctx, req.Page, req.ID)
	if err != nil {
		return Timeline{}, err
	}
	defer r.Close()
	var own, shadowed []history.Change
	err = r.history.View(func(t *history.Tx) error {
		own, shadowed = t.SplitLineage(p.Head.Revision)
		return nil
	})
	if err != nil {
		return Timeline{}, r.committer.Failed(err)
	}
	entries := slices.Concat(r.timelineOf(p, own, false), r.timelineOf(p, shadowed, true))
	list := Timeline{Paged: r.paged(len(entries)), Path: p.Path, Versions: len(p.Versions), Entries: pageOf(r, entries)}
	if !p.Head.Deleted {
		list.Hash = history.HashText(p.Head.Hash)
	}
	return list, nil
}

// timelineOf returns one part of a past, its own versions or the shadowed ones, with
// the moves and deletions from that part's changes among them.
func (r *reading) timelineOf(p lookup.Past, changes []history.Change, shadowed bool) (entries []TimelineEntry) {
	var events []TimelineEntry // the moves and deletions
	repairs := map[uint64]bool{}
	for _, logged := range changes {
		repairs[logged.Revision] = logged.Marks&history.Repair != 0
		if logged.Revision > r.Revision || !r.scope.HasChange(logged) {
			continue
		}
		if c := changeIn(r.scope, logged); c.Kind == history.Moved.String() || c.Kind == history.Deleted.String() {
			events = append(events, TimelineEntry{Kind: c.Kind, Revision: c.Revision, Path: c.Path, From: c.From, By: c.By, Time: c.Time})
		}
	}
	for i, v := range p.Versions {
		if v.Shadowed != shadowed {
			continue
		}
		hash := history.HashText(v.Hash)
		for len(events) > 0 && (v.Revision != 0 && events[0].Revision > v.Revision || v.Revision == 0 && events[0].Time.After(v.Time)) {
			events[0].Before = hash
			entries, events = append(entries, events[0]), events[1:]
		}
		entry := TimelineEntry{Kind: v.Kind, Revision: v.Revision, Path: v.Path, Hash: hash, Size: v.Size, By: v.By, Time: v.Time, Repair: repairs[v.Revision]}
		if i+1 < len(p.Versions) {
			entry.Before = history.HashText(p.Versions[i+1].Hash)
		}
		entries = append(entries, entry)
	}
	return append(entries, events...)
}

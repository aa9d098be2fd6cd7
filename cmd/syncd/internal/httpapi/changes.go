package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

const eventStream = "text/event-stream"

type changesInput struct {
	InVault
	Paging
	Since       uint64    `query:"since" doc:"Only changes after this revision. Without it, a live feed starts now"`
	SinceTime   time.Time `query:"since_time"`
	By          string    `query:"by" doc:"Only this writer's; disk for outside changes"`
	Newest      bool      `query:"newest" doc:"Newest first"`
	LastEventID string    `header:"Last-Event-ID" doc:"Where a live feed resumes; it beats since"`
}

func (s *Server) changeRoutes() {
	s.activityRoutes()
	op := query("GET /v1/changes", "changes", "List changes, or follow them as server-sent events")
	respond(&op, http.StatusOK, jsonType, schemaOf[engine.ChangeList](s))
	respond(&op, http.StatusOK, eventStream, &huma.Schema{Type: huma.TypeString, Description: "Each event's id is a revision, and its data a Change"})
	rawVault(s, adjusted(op, func(r *route) { r.feed = true }),
		func(w http.ResponseWriter, r *http.Request, e *engine.Engine, c engine.Caller, in *changesInput) error {
			if accepts(r.Header.Get("Accept"), eventStream) {
				return s.follow(w, r, e, c, in)
			}
			noGap := r.URL.Query().Get("since") != ""
			changes, err := e.Changes(r.Context(), c, engine.ChangesRequest{Page: in.page(), Since: in.Since, NoGap: noGap, SinceTime: in.SinceTime, By: in.By, Newest: in.Newest})
			if err == nil {
				writeJSON(w, http.StatusOK, jsonType, &changes)
			}
			return err
		})
}

func (s *Server) follow(w http.ResponseWriter, r *http.Request, e *engine.Engine, c engine.Caller, in *changesInput) (err error) {
	since, opening := in.Since, ": following\n\n"
	switch {
	case in.LastEventID != "":
		if since, err = strconv.ParseUint(in.LastEventID, 10, 64); err != nil {
			return badRequest("Last-Event-ID is the revision of the last event that was seen")
		}
	case r.URL.Query().Get("since") == "" && in.SinceTime.IsZero():
		// An id with no data is no event, but a client that reconnects resumes from it.
		since = e.Status(c).Revision
		opening = fmt.Sprintf(": following\nid: %d\n\n", since)
	}
	// A revision that is gone must be refused while a status can still say so.
	first, err := e.Changes(r.Context(), c, engine.ChangesRequest{Page: engine.Page{Limit: 1}, Since: since, NoGap: in.SinceTime.IsZero(), SinceTime: in.SinceTime})
	if err != nil {
		return err
	}
	if since == 0 && !in.SinceTime.IsZero() {
		since = first.Revision
		if len(first.Changes) > 0 {
			since = first.Changes[0].Revision - 1
		}
	}
	w.Header().Set("Content-Type", eventStream)
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method == http.MethodHead {
		return nil
	}

	ctx, cancel := context.WithCancel(r.Context())
	changes := make(chan engine.Change, 64)
	var ended error
	go func() {
		defer close(changes)
		ended = e.Follow(ctx, c, since, func(change engine.Change) error {
			if in.By == "" || change.By == in.By {
				changes <- change
			}
			return ctx.Err()
		})
	}()
	defer func() {
		cancel()
		for range changes {
		}
	}()

	control := http.NewResponseController(w)
	beat := time.NewTicker(s.admission.Beat)
	defer beat.Stop()
	_, failed := fmt.Fprint(w, opening)
	for failed == nil && ctx.Err() == nil && (len(changes) > 0 || control.Flush() == nil) {
		select {
		case <-beat.C:
			_, failed = fmt.Fprint(w, ": still here\n\n")
		case change, open := <-changes:
			if open {
				failed = writeEvent(w, "id: "+strconv.FormatUint(change.Revision, 10), change)
			} else if ended != nil && ctx.Err() == nil {
				_ = writeEvent(w, "event: error", problemFor(ended))
				return nil
			} else {
				return nil
			}
		}
	}
	return nil
}

func writeEvent(w http.ResponseWriter, head string, v any) error {
	data, err := json.Marshal(v) // on one line, whatever a path holds
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\ndata: %s\n\n", head, data)
	}
	return err
}

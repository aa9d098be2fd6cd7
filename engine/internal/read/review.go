package read

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// ReviewRequest asks what remains of one writer's work.
//
//syncd:public
type ReviewRequest struct {
	Page
	By    string
	Since string // a revision, or a time such as "2h" or "yesterday"; "" is all that is kept
}

// Review is a page of the files where some of a writer's work remains.
//
//syncd:public
type Review struct {
	Paged
	By      string            `json:"by"`
	Since   string            `json:"since" doc:"The start as a revision or an exact time, to give to an undo"`
	Files   []review.FileDiff `json:"files"`
	Skipped []Unreviewed      `json:"skipped,omitempty"`
}

// Unreviewed is a change that a review cannot show.
//
//syncd:public
type Unreviewed struct {
	Path     string `json:"path"`
	Revision uint64 `json:"revision"`
	Reason   string `json:"reason"`
}

// Review gives one net diff of a writer's work, against the files as they would be
// without it. What others have changed is left out.
func (vw *View) Review(ctx context.Context, req ReviewRequest) (Review, error) {
	if req.By == "" {
		return Review{}, fault.Errorf(fault.CodeInvalidRequest, "give the writer whose work to review (by); the list of changes names the writers")
	}
	r, err := vw.beginRead(ctx, req.Page, "review", req)
	if err != nil {
		return Review{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	from, ok := review.Start{By: req.By}, false
	if from.Revision, from.Time, ok = review.ParseSince(cmp.Or(req.Since, "0"), r.now); !ok {
		return Review{}, fault.Errorf(fault.CodeInvalidRequest, "%s, and not %.80q", review.SinceGrammar, req.Since)
	}
	reply := Review{By: req.By, Since: strconv.FormatUint(from.Revision, 10), Files: []review.FileDiff{}}
	if !from.Time.IsZero() {
		reply.Since = from.Time.UTC().Format(time.RFC3339Nano)
	}
	var work *review.Work
	err = r.history.View(func(t *history.Tx) error {
		if work = review.Gather(t, from, r.Revision, r.scope.Has); from.Revision == 0 {
			return nil
		}
		return r.lookup.CheckSince(t, from.Revision)
	})
	total := 0
	if err == nil {
		err = work.Each(ctx, reviewed{r, ctx}, func(f review.Remains) error {
			if total++; total > r.offset && len(reply.Files) < r.limit {
				reply.Files = append(reply.Files, f.FileDiff)
			}
			return nil
		})
	}
	if err != nil {
		return Review{}, vw.q.committer.Failed(err)
	}
	for _, c := range work.Lost {
		reply.Skipped = append(reply.Skipped, Unreviewed{Path: c.Path, Revision: c.Revision, Reason: "history does not have the text from before and after it"})
	}
	reply.Paged = r.paged(total)
	return reply, nil
}

// reviewed gives a review the files of one view.
type reviewed struct {
	r   *reading
	ctx context.Context
}

func (v reviewed) Locate(id uint64) string {
	if e := v.r.Catalog.ByID(id); e != nil && e.IsFile() {
		return e.Path
	}
	return ""
}

func (v reviewed) Holds(path string, hash history.Hash) bool {
	e := v.r.Catalog.Get(path)
	return e != nil && e.Hash == hash
}

func (v reviewed) Read(path string) (data []byte, hash history.Hash, err error) {
	e := v.r.Catalog.Get(path)
	if e.HasRecord() {
		err = v.r.withNote(v.ctx, e, func(n *note.Note) error {
			data = append([]byte{}, n.Bytes()...)
			return nil
		})
	}
	return data, e.Hash, err
}

func (v reviewed) Version(path string, version history.Version) ([]byte, error) {
	if sighting.KindOf(path) == catalog.Attachment || version.Size > note.MaxSize {
		return nil, nil
	}
	if v.Holds(path, version.Hash) { // an outside save is in history only once it is replaced
		data, _, err := v.Read(path)
		return data, err
	}
	return v.r.history.ReadVersion(version.Hash)
}

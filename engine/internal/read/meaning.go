package read

import (
	"cmp"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncd/syncd/engine/internal/embed"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/meaning"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/view"
)

const defaultVectorWeight = 0.5

// EmbeddingStatus is how far search by meaning has come.
//
//syncd:public
type EmbeddingStatus struct {
	Model   string `json:"model"`
	Notes   int    `json:"notes" doc:"The notes that are to have vectors"`
	Waiting int    `json:"waiting" doc:"Those of them that still lack some"`
	Error   string `json:"error,omitempty" doc:"Why the last attempt failed; syncd keeps trying"`
}

// Models is the engine's use of an embedder and a reranker. Either may be nil.
type Models struct {
	settings  Embedding
	following sync.WaitGroup

	embedder, reranker *embed.Client
	library            *meaning.Library // nil without an embedder
	sendable           *scope.Scope     // the notes whose text may leave the process
	weight             float64
}

// NewModels checks the settings. It connects to nothing.
func NewModels(o Embedding) (m *Models, err error) {
	m = &Models{settings: o}
	if !(o.Weight >= 0 && o.Weight <= 1) {
		return m, fault.Errorf(fault.CodeInvalidRequest, "the weight of vectors is %v; set it between 0 and 1", o.Weight)
	}
	for _, glob := range o.Exclude {
		if !doublestar.ValidatePattern(glob) {
			return m, fault.Errorf(fault.CodeInvalidRequest, "%q, which is to keep notes from the embedder, is not a valid glob", glob)
		}
	}
	m.weight, m.sendable = cmp.Or(o.Weight, defaultVectorWeight), scope.Of(scope.Caller{Deny: o.Exclude})
	if o.URL != "" {
		if m.embedder, err = embed.NewEmbedder(o.URL, o.Model, o.Key); err != nil {
			return m, fault.Errorf(fault.CodeInvalidRequest, "cannot use the embedder's URL: %v", err)
		}
	}
	if o.RerankURL != "" {
		if m.reranker, err = embed.NewReranker(o.RerankURL, o.RerankModel, m.embedder); err != nil {
			return m, fault.Errorf(fault.CodeInvalidRequest, "cannot use the reranker's URL: %v", err)
		}
	}
	return m, nil
}

// StartEmbedding has the library of vectors, which is kept in dir, follow the views.
func (q *Queries) StartEmbedding(dir string) {
	m, o := q.models, q.models.settings
	if m.embedder == nil {
		return
	}
	m.library = meaning.Open(meaning.Config{
		Dir:    dir,
		Client: m.embedder, Model: o.Model, QueryPrefix: o.QueryPrefix, PassagePrefix: o.PassagePrefix,
		View: q.ViewToEmbed, Allowed: m.sendable.Sees, Log: q.env.Log,
		Skipped: func(path string) bool { return q.vault.Skipped(path, false) },
		Damaged: func(err error) { _ = q.committer.Failed(err) },
	})
	m.following.Go(func() {
		for !q.env.Closing() {
			next := q.stores.Next()
			m.library.Changed()
			_ = q.env.Await(q.env.Open, next)
		}
	})
}

// ViewToEmbed withholds the view before the first scan's end, and while the vault is
// paused. It can hold notes that have been deleted or hidden meanwhile.
func (q *Queries) ViewToEmbed() *view.View {
	v := q.stores.Take()
	if v != nil && (v.Partial || q.reconciler.Err() != nil) {
		v.Release()
		return nil
	}
	return v
}

// StopEmbedding returns once nothing more is embedded. The vault must be closing.
func (q *Queries) StopEmbedding() {
	q.models.following.Wait()
	if q.models.library != nil {
		if err := q.models.library.Close(); err != nil {
			q.env.Log.Warn("the cache of vectors did not close cleanly", "error", err)
		}
		q.models.embedder.Close()
	}
	if q.models.reranker != nil {
		q.models.reranker.Close()
	}
}

func (q *Queries) embeddingStatus(v *view.View, c scope.Caller) *EmbeddingStatus {
	library := q.models.library
	if library == nil {
		return nil
	}
	s := &EmbeddingStatus{Model: q.models.settings.Model}
	s.Notes, s.Waiting = library.Progress(v, scope.Of(c).Sees)
	// A failure can be about a note that a scoped caller may not know of.
	if err := library.Problem(); err != nil && !c.Scoped() {
		s.Error = err.Error()
	}
	return s
}

// Embedding turns on search by meaning.
//
//syncd:public
type Embedding struct {
	URL, Model, Key            string
	QueryPrefix, PassagePrefix string
	Exclude                    []string // globs of notes that are never sent
	Weight                     float64  // of the vector score in a hybrid search; 0 is the default
	RerankURL, RerankModel     string
}

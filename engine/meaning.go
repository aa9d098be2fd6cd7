package engine

import (
	"cmp"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncd/syncd/engine/internal/embed"
	"github.com/syncd/syncd/engine/internal/meaning"
	"github.com/syncd/syncd/engine/internal/view"
)

const defaultVectorWeight = 0.5

// EmbeddingStatus is how far search by meaning has come.
type EmbeddingStatus struct {
	Model   string `json:"model"`
	Notes   int    `json:"notes" doc:"The notes that are to have vectors"`
	Waiting int    `json:"waiting" doc:"Those of them that still lack some"`
	Error   string `json:"error,omitempty" doc:"Why the last attempt failed; syncd keeps trying"`
}

// models is the engine's use of an embedder and a reranker. Either may be nil.
type models struct {
	embedder, reranker *embed.Client
	library            *meaning.Library // nil without an embedder
	sendable           *scope           // the notes whose text may leave the process
	weight             float64
}

// newModels checks the settings. It connects to nothing.
func newModels(o Embedding) (m models, err error) {
	if !(o.Weight >= 0 && o.Weight <= 1) {
		return m, errorf(CodeInvalidRequest, "the weight of vectors is %v; set it between 0 and 1", o.Weight)
	}
	for _, glob := range o.Exclude {
		if !doublestar.ValidatePattern(glob) {
			return m, errorf(CodeInvalidRequest, "%q, which is to keep notes from the embedder, is not a valid glob", glob)
		}
	}
	m.weight, m.sendable = cmp.Or(o.Weight, defaultVectorWeight), Caller{Deny: o.Exclude}.scope()
	if o.URL != "" {
		if m.embedder, err = embed.NewEmbedder(o.URL, o.Model, o.Key); err != nil {
			return m, errorf(CodeInvalidRequest, "cannot use the embedder's URL: %v", err)
		}
	}
	if o.RerankURL != "" {
		if m.reranker, err = embed.NewReranker(o.RerankURL, o.RerankModel, m.embedder); err != nil {
			return m, errorf(CodeInvalidRequest, "cannot use the reranker's URL: %v", err)
		}
	}
	return m, nil
}

// startEmbedding has the library follow the views. The committer never calls it.
func (e *Engine) startEmbedding() {
	m, o := &e.models, e.opts.Embedding
	if m.embedder == nil {
		return
	}
	m.library = meaning.Open(meaning.Config{
		Dir:    filepath.Join(e.opts.StateDir, "derived", "vectors"),
		Client: m.embedder, Model: o.Model, QueryPrefix: o.QueryPrefix, PassagePrefix: o.PassagePrefix,
		View: e.viewToEmbed, Allowed: m.sendable.sees, Log: e.log,
		Skipped: func(path string) bool { return e.vault.Skipped(path, false) },
		Damaged: func(err error) { _ = e.failed(err) },
	})
	e.running.Go(func() {
		for e.ctx.Err() == nil {
			next := e.views.next()
			m.library.Changed()
			_ = e.await(e.ctx, next)
		}
	})
}

// viewToEmbed withholds the view before the first scan's end, and while the vault is
// paused. It can hold notes that have been deleted or hidden meanwhile.
func (e *Engine) viewToEmbed() *view.View {
	v := e.views.take()
	if v != nil && (v.Partial || e.presence.err() != nil) {
		v.Release()
		return nil
	}
	return v
}

func (e *Engine) stopEmbedding() {
	if e.models.library != nil {
		if err := e.models.library.Close(); err != nil {
			e.log.Warn("the cache of vectors did not close cleanly", "error", err)
		}
		e.models.embedder.Close()
	}
	if e.models.reranker != nil {
		e.models.reranker.Close()
	}
}

func (e *Engine) embeddingStatus(v *view.View, c Caller) *EmbeddingStatus {
	library := e.models.library
	if library == nil {
		return nil
	}
	s := &EmbeddingStatus{Model: e.opts.Embedding.Model}
	s.Notes, s.Waiting = library.Progress(v, c.scope().sees)
	// A failure can be about a note that a scoped caller may not know of.
	if err := library.Problem(); err != nil && !c.Scoped() {
		s.Error = err.Error()
	}
	return s
}

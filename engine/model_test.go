package engine

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/read"
	"github.com/syncd/syncd/engine/internal/slice"
)

// everything spells out all that the engine derives, but for revisions and times.
func (v *testVault) everything() (all []string) {
	v.t.Helper()
	for _, path := range v.paths() {
		n, err := v.Read(v.t.Context(), owner, ReadRequest{ID: path})
		v.must(err)
		n.Revision, n.Modified = 0, time.Time{}
		resolved := slice.Map(n.Links, func(l Link) string {
			if l.Resolved == nil {
				return "nowhere"
			}
			return *l.Resolved
		})
		n.Links = nil
		all = append(all, fmt.Sprint(n, resolved))
	}
	return all
}

// Editors and writers go at the same few paths at once, with no waiting.
func TestSettledStateEqualsAFreshBuild(t *testing.T) {
	seeds := uint64(3)
	if os.Getenv("SYNCD_TEST_LONG") != "" {
		seeds = 60
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			v := newVault(t, map[string]string{"stays.md": "s"})
			var actors sync.WaitGroup
			for actor, act := range []func(*testVault, *rand.Rand){editAtRandom, editAtRandom, writeAtRandom, writeAtRandom} {
				r := rand.New(rand.NewPCG(seed, uint64(actor)))
				actors.Go(func() {
					for range 25 {
						act(v, r)
					}
				})
			}
			actors.Wait()
			v.settle()
			v.agree()

			fresh := layVault(t, nil, func(o *Options) { o.Dir = v.dir })
			fresh.open()
			wantStrings(t, v.everything(), fresh.everything()...)

			// Replaying the log must end at the same files.
			replayed := map[string]string{}
			list, err := v.Changes(t.Context(), owner, ChangesRequest{Page: Page{Limit: read.MaxLimit}})
			v.must(err)
			for _, c := range list.Changes {
				delete(replayed, c.From)
				if replayed[c.Path] = c.Hash; c.Kind == "deleted" {
					delete(replayed, c.Path)
				}
			}
			for path, content := range v.disk() {
				if name.IsNote(path) && replayed[path] != hashOf(content) {
					t.Errorf("the log is wrong about %q", path)
				}
				delete(replayed, path)
			}
			if len(replayed) > 0 {
				t.Errorf("the log still has %v", replayed)
			}
		})
	}
}

func modelFolder(r *rand.Rand) string { return []string{"d", "e", "d/f", "e/f"}[r.IntN(4)] }

func modelPath(r *rand.Rand) string {
	return modelFolder(r) + "/" + []string{"a b", "a_b", "A b", "a-b-1", "c"}[r.IntN(5)] + ".md"
}

func modelText(r *rand.Rand) string {
	return []string{"", "same", "---\npermalink: d/a-b\n---\n"}[r.IntN(3)] + strings.Repeat(fmt.Sprintf("\n# H\n[[a b#H]] [[d/a-b-1]] [[c]] #t%d\n", r.IntN(3)), r.IntN(2))
}

// editAtRandom ignores errors: another actor may have taken the path away.
func editAtRandom(v *testVault, r *rand.Rand) {
	path := v.abs(modelPath(r))
	_ = os.MkdirAll(v.abs(modelFolder(r)), 0o755)
	switch r.IntN(10) {
	case 0:
		_ = os.Remove(path)
	case 1:
		_ = os.Rename(path, v.abs(modelPath(r)))
	case 2:
		_ = os.Rename(v.abs(modelFolder(r)), v.abs(modelFolder(r)))
	case 3:
		_ = os.RemoveAll(v.abs(modelFolder(r)))
	case 4, 5:
		_ = os.WriteFile(path+"~", []byte(modelText(r)), 0o644)
		_ = os.Rename(path+"~", path)
	default:
		_ = os.WriteFile(path, []byte(modelText(r)), 0o644)
	}
	if r.IntN(2) == 0 { // keeps pace with the writers, and lets events be seen half way
		_, _ = v.Read(v.t.Context(), owner, ReadRequest{ID: modelPath(r)})
	}
}

// decideAtRandom accepts a pending proposal, or takes back a hunk of those that were accepted.
func decideAtRandom(v *testVault, r *rand.Rand) Write {
	pending, _ := v.Proposals(v.t.Context(), owner, ProposalsRequest{Status: "pending"})
	review, _ := v.Review(v.t.Context(), owner, ReviewRequest{By: proposer.Name})
	if ids := allHunks(review.Files); len(ids) > 0 && r.IntN(3) == 0 {
		return Undo{By: proposer.Name, FromStart: true, Hunks: &[]string{ids[r.IntN(len(ids))]}}
	}
	if len(pending.Proposals) == 0 {
		return Accept{Proposal: 1}
	}
	return Accept{Proposal: pending.Proposals[r.IntN(len(pending.Proposals))].ID}
}

// modelWrites returns one write of each verb, or more.
func modelWrites(r *rand.Rand, revision uint64) []Write {
	path := modelPath(r)
	return []Write{
		put(path, modelText(r)), put(path, modelText(r)), Create{Title: "a:b", Folder: modelFolder(r), Overwrite: true}, appendTo(path, "x"),
		Delete{ID: path}, Move{From: path, To: modelPath(r)}, Move{From: modelFolder(r), To: modelFolder(r)}, Restore{Path: path},
		Merge{From: path, Into: modelPath(r)}, RenameProperty{From: "permalink", To: "was"},
		RenameHeading{ID: path, Section: "H", To: "I"}, Extract{ID: path, Section: "H", To: modelPath(r)},
		Reapply{Revision: 1 + r.Uint64N(1+revision)}, Undo{Revision: 1 + r.Uint64N(1+revision)}, Accept{Proposal: 1 + r.Uint64N(3)},
		PatchDaily{Date: "2026-01-31", Ops: appendTo("", "[[c]]").Ops}, PatchWhere{Query: "same", Ops: appendTo("", "#t0").Ops}, RenameTag{From: "t0", To: "t1"},
		PutFile{Path: modelFolder(r) + "/c.png", Content: strings.NewReader("pixels")}, DeleteFile{Path: modelFolder(r) + "/c.png"},
	}
}

func TestTheModelHasEveryVerb(t *testing.T) {
	wantEveryVerb(t, modelWrites(rand.New(rand.NewPCG(0, 0)), 0))
}

func writeAtRandom(v *testVault, r *rand.Rand) {
	writes := modelWrites(r, v.history.Revision())
	w := writes[r.IntN(len(writes))]
	c := []Caller{owner, owner, proposer}[r.IntN(3)]
	if r.IntN(4) == 0 {
		c, w = owner, decideAtRandom(v, r)
	}
	_, err := v.Write(v.t.Context(), c, w, WriteOptions{})
	if refusal := (*Error)(nil); err != nil && (!errors.As(err, &refusal) || refusal.Code == CodeInternal) {
		v.t.Errorf("%+v: %v", w, err)
	}
}

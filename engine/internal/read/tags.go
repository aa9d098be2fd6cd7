package read

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
)

// TagList is a page of the vault's tags.
//
//syncd:public
type TagList struct {
	Paged
	Tags []TagCount `json:"tags"`
}

// TagCount is a tag, and how much it is used.
//
//syncd:public
type TagCount struct {
	Tag   string `json:"tag" doc:"As the first note that has it spells it"`
	Count int    `json:"count" doc:"The notes that have exactly this tag"`
}

// Tags lists the tags, the most used first and then by name.
func (vw *View) Tags(ctx context.Context, page Page) (TagList, error) {
	r, err := vw.beginRead(ctx, page, "tags")
	if err != nil {
		return TagList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	sorted, err := keptList(r, func() ([]TagCount, error) { return r.countTags(), nil })
	if err != nil {
		return TagList{}, err
	}
	return TagList{Paged: r.paged(len(sorted)), Tags: slices.Clone(pageOf(r, sorted))}, nil
}

func (r *reading) countTags() []TagCount {
	var tags tally[TagCount]
	for entry := range r.Catalog.All() {
		if len(entry.Tags) == 0 || !r.scope.Sees(entry) {
			continue
		}
		for _, tag := range entry.Tags {
			count := tags.of(name.FoldTag(tag))
			count.Tag = cmp.Or(count.Tag, tag)
			count.Count++
		}
	}
	return tags.sorted(func(t *TagCount) int { return t.Count })
}

// A tally keeps a T for each name, compared without case.
type tally[T any] struct{ byKey map[string]*T }

func (t *tally[T]) of(spelling string) *T {
	key := name.Fold(spelling)
	item := t.byKey[key]
	if item == nil {
		if t.byKey == nil {
			t.byKey = map[string]*T{}
		}
		item = new(T)
		t.byKey[strings.Clone(key)] = item
	}
	return item
}

// sorted returns the items, the highest count first and then by name.
func (t *tally[T]) sorted(count func(*T) int) []T {
	items := make([]T, 0, len(t.byKey))
	for _, key := range slices.Sorted(maps.Keys(t.byKey)) {
		items = append(items, *t.byKey[key])
	}
	slices.SortStableFunc(items, func(a, b T) int { return count(&b) - count(&a) })
	return items
}

package history_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/write"
)

// jsonFields returns the type and the tag of each field of a reply, by a name
// such as "results.path".
func jsonFields(reply reflect.Type, prefix string) map[string]string {
	fields := map[string]string{}
	for field := range reply.Fields() {
		if !field.IsExported() {
			continue
		}
		tag := field.Tag.Get("json")
		name, _, _ := strings.Cut(tag, ",")
		if field.Type.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct {
			fields[prefix+name] = "list " + tag
			maps.Copy(fields, jsonFields(field.Type.Elem(), prefix+name+"."))
		} else {
			fields[prefix+name] = field.Type.String() + " " + tag
		}
	}
	return fields
}

func TestEachFieldOfAReplyIsKeptOrDroppedOnPurpose(t *testing.T) {
	dropped := []string{
		// These may hold a note's text.
		"diff", "results.diff", "results.title", "results.permalink", "results.warnings",
		"results.skipped.reason", "results.items", "results.broken_links",
		// Only a dry run has these, and it leaves no receipt.
		"dry_run", "plan", "results.dry_run", "results.plan",
	}
	whole, bare := jsonFields(reflect.TypeFor[write.BatchResult](), ""), jsonFields(reflect.TypeFor[history.BareReply](), "")
	for name, field := range bare {
		if whole[name] != field {
			t.Errorf("%s is %q in bareReply, and %q in a write's reply", name, field, whole[name])
		}
	}
	for name := range whole {
		listed := slices.ContainsFunc(dropped, func(d string) bool { return name == d || strings.HasPrefix(name, d+".") })
		if _, kept := bare[name]; kept == listed {
			t.Errorf("%s must be either in bareReply or, if it can hold a note's text, in this test's list", name)
		}
	}
}

// Package edit changes the bytes it was asked to and no others. Every edit is a
// splice, so line ends, the BOM, the encoding, a missing last newline and the
// frontmatter's comments, order and quoting stay. An edit of frontmatter or of
// links is read back before it is returned, and refused if it says anything
// other than what was asked. An op leaves the text around it read as it was, or
// is refused: rule.go says how. The package does no I/O.
package edit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/note"
)

// Op is one step of a patch. Which fields count depends on Op.
//
//syncd:public
type Op struct {
	Op          string          `json:"op" doc:"append, prepend, replace, replace_section, insert_before, insert_after, insert_under, delete_section, set_property, remove_property, add_item, remove_item, add_tag, remove_tag, rename_tag, set_task or complete_task"`
	Content     string          `json:"content" required:"false"`
	Section     string          `json:"section,omitempty" doc:"Heading, ## Heading, Parent#Child or ^block-id"`
	Occurrence  int             `json:"occurrence,omitempty" doc:"Picks among repeated sections, from 1"`
	Subsections *bool           `json:"subsections,omitempty" doc:"False stops at the first deeper heading"`
	Find        string          `json:"find,omitempty"`
	Count       *int            `json:"count,omitempty" doc:"How often find must occur; 1 by default"`
	All         bool            `json:"all,omitempty" doc:"Replaces any number of matches, none too"`
	Regex       bool            `json:"regex,omitempty" doc:"find is an RE2 regex, and content may hold ${1}"`
	Key         string          `json:"key,omitempty"`
	Value       json.RawMessage `json:"value,omitempty"`
	Tag         string          `json:"tag,omitempty"`
	Line        int             `json:"line,omitempty"`
	Text        string          `json:"text,omitempty"`
	Status      string          `json:"status,omitempty"`
	NewTag      string          `json:"new_tag,omitempty"`
}

// Error says why an edit was refused and how to get it right.
type Error struct {
	Code     string // as the HTTP API names it
	Detail   string
	Headings []note.Heading // all for section_not_found, those that match for ambiguous_section
	Matches  int            // for match_count and ambiguous_section
}

func (e *Error) Error() string { return e.Detail }

func refuse(code, format string, args ...any) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *Error { return refuse("invalid_request", format, args...) }

func tooLarge() *Error {
	return refuse("too_large", "the note would be larger than %d MiB; split it", note.MaxSize>>20)
}

// Apply returns data with all of ops applied, each to the result of the one
// before, or an *Error. It has no [Circumstances], so it is not for complete_task.
func Apply(data []byte, ops []Op) ([]byte, error) {
	if len(data) > note.MaxSize {
		return nil, tooLarge()
	}
	return new(Budget).Apply(data, note.Parse(data), ops, Circumstances{})
}

// A Budget bounds the work of some patches, each op of which reads its whole note.
type Budget struct{ read int64 }

const maxRead = 16 * note.MaxSize

// Apply is [Apply] within the budget, for a caller that has parsed data as n.
func (b *Budget) Apply(data []byte, n *note.Note, ops []Op, c Circumstances) ([]byte, error) {
	wasSound := n.Frontmatter.End > 0 && frontmatterProblem(n) == nil
	var unmended *note.Note // the note before a run of replaces that has broken the rule
	for i, op := range ops {
		if b.read+int64(len(ops)-i)*int64(len(data)) > maxRead {
			return nil, refuse("too_large", "each op reads its whole note, and one call's may read %d MiB in all; send fewer ops at once", maxRead>>20)
		}
		b.read += int64(len(data))
		text, err := op.apply(n, c)
		// One replace may open a comment or a fence and the next close it, so
		// such a run is judged as a whole.
		if op.Op == "replace" && (text != "" || err == nil) && (err != nil || unmended != nil) {
			unmended = cmp.Or(unmended, n)
			if i+1 < len(ops) && ops[i+1].Op == "replace" {
				err = nil
			} else if unmended != n {
				err, unmended = revised(unmended, text).keeps(unmended), nil
			}
		}
		if err == nil && text != n.Text {
			// After the last op only a change of the frontmatter is worth reading.
			if data, err = encode(text, n.Encoding); err == nil && (i+1 < len(ops) || !strings.HasPrefix(text, n.Text[:n.Frontmatter.End])) {
				n = note.Parse(data)
			}
		}
		if err != nil {
			if e, ok := errors.AsType[*Error](err); ok && len(ops) > 1 {
				e.Detail = fmt.Sprintf("op %d: %s", i+1, e.Detail)
			}
			return nil, err
		}
	}
	if p := frontmatterProblem(n); wasSound && p != nil {
		return nil, refuse("bad_frontmatter", "the edit would break the frontmatter at line %d (%s); use set_property, which quotes values as needed", p.Line, p.Message)
	}
	return data, nil
}

// apply returns n's text after op, held to the rule in rule.go. If a replace
// breaks the rule, the text comes with the error, since the next may mend it.
func (op Op) apply(n *note.Note, c Circumstances) (string, error) {
	for _, field := range []string{op.Content, op.Find, op.Key, op.Tag, op.NewTag, op.Status, string(op.Value)} {
		if !utf8.ValidString(field) {
			return "", invalid("the op holds bytes that are not UTF-8; send text as UTF-8, whatever the note's encoding")
		}
	}
	switch kind, ok := kindOf(op.Op); {
	case !ok:
		return "", noSuchOp(op.Op)
	case len(op.Content) > maxText:
		return "", tooLarge()
	case kind.place != nil:
		p, err := kind.place(n, op)
		if err != nil {
			return "", err
		}
		return p.fit(n)
	case kind.revise != nil:
		r, err := kind.revise(n, op)
		if err != nil {
			return "", err
		}
		return r.text, r.keeps(n)
	default:
		apply := kind.apply
		if kind.applyIn != nil {
			apply = func(n *note.Note, op Op) (string, error) { return kind.applyIn(n, op, c) }
		}
		text, err := apply(n, op)
		if err != nil {
			return "", err
		}
		return text, revised(n, text).keeps(n)
	}
}

// encode returns the bytes of a file that reads as text.
func encode(text string, enc note.Encoding) ([]byte, error) {
	data, err := note.Encode(text, enc)
	if err != nil {
		return nil, invalid("the note's encoding cannot hold the new text: %v", err)
	}
	if !enc.IsUnicode() && misread(data, text) {
		return nil, invalid("the note is not valid UTF-8, and after this edit its other characters would be misread; save it as UTF-8 first")
	}
	if len(data) > note.MaxSize {
		return nil, tooLarge()
	}
	return data, nil
}

// misread reports whether data, which was made from text, reads as something
// else. That stray bytes come to be read as Windows-1252 does no harm.
func misread(data []byte, text string) bool {
	read, _ := note.Decode(data)
	return read != text && strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && !note.IsStray(r) })
}

package engine

import (
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/write"
)

// Verbs lists the kinds of write, for a front end that makes its routes from them.
func Verbs() []Verb { return write.Verbs() }

// EncodeWrite returns a write's JSON form, from which [DecodeWrite] makes a write
// that does the same. It refuses one that JSON cannot hold exactly, such as a
// title that is not UTF-8.
//
// A [PutFile]'s Content is read to its end and kept as base64, up to
// [MaxNoteSize]. After that, only the decoded write can be made.
func EncodeWrite(w Write) (StoredWrite, error) {
	stored, err := write.Encode(w)
	return stored, fault.From(err)
}

// DecodeWrite returns the write that a JSON form spells. It is stricter than
// [Engine.Write]: a field that the verb or one of its ops would ignore is
// refused, unless it is empty or the default.
func DecodeWrite(stored StoredWrite) (Write, error) {
	w, err := write.Decode(stored)
	if err != nil {
		return nil, fault.From(err)
	}
	return w, nil
}

// OpTakes reports whether the op of that name heeds the field of that JSON name.
func OpTakes(op, field string) bool { return edit.Takes(op, field) }

// CheckOp is for a front end that builds ops from arguments of its own. It
// refuses an op that would ignore one of its fields, or lacks one that it needs.
// hasContent tells empty content from none. words gives the front end's names
// for the op and its JSON fields, with "" for a field that it does not offer.
func CheckOp(op Op, hasContent bool, words map[string]string) error {
	return fault.From(edit.Check(op, hasContent, words))
}

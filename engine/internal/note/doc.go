// Package note reads a file's bytes as a note. It guarantees that any bytes
// parse, in time linear in their length; that [Note.Bytes] gives the same bytes
// back; and that every [Span] is an exact range of [Note.Text], so an edit can
// splice there. It does no I/O.
//
// Parsing goes in three steps: the frontmatter, then the body's block
// structure line by line as CommonMark defines it, then the inline text of each
// block. No tree is built; only the facts in [Note] are kept.
//
// Most strings in a Note share the memory of its Text. Clone those that are
// kept for longer than the note.
package note

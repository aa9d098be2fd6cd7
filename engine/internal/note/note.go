package note

// MaxSize is the largest file that is parsed as a note.
const MaxSize = 32 << 20

// Span is a half-open range of byte offsets into [Note.Text].
type Span struct{ Start, End int }

// Encoding is how a file's bytes spell its text.
type Encoding uint8

// The encodings that a note can have.
const (
	UTF8 Encoding = iota
	UTF8BOM
	UTF16LE
	UTF16BE
	Windows1252
	Windows1252BOM // a UTF-8 BOM before bytes that are not UTF-8
	StrayUTF8      // UTF-8 but for a few bytes
	StrayUTF8BOM
)

// Note is what one file says. It depends on the bytes alone, never on the
// path, and is not changed after parsing. Lines count from 1 in the whole file.
type Note struct {
	// Text is the whole file as UTF-8, without a BOM, with its own line ends.
	Text     string
	Encoding Encoding
	Canvas   bool

	// Frontmatter runs from the opening fence through the closing fence's line
	// end. It is empty when there is none, so the body starts at its End.
	Frontmatter Span
	Properties  Properties

	Title     string // the title property, or ""
	Permalink string // the permalink property, or ""
	Aliases   []string
	Tags      []string // each once, without "#", as first typed

	Headings     []Heading
	Blocks       []Block
	Links        []Link
	BodyTags     []Tag
	Tasks        []Task
	Observations []Observation
	Problems     []Problem

	canvasText string // see SearchText
}

// Heading is an ATX or underlined heading.
type Heading struct {
	Level int
	Text  string
	Line  int
	Span  Span // its whole lines, with the underline and the last line end
}

// Block is a paragraph, a list item without its sub-items, a table, a quote or
// a code block. Blocks are in order and do not overlap, except that an ID can
// also name a heading, a whole list or a part of a quote.
type Block struct {
	ID   string // without "^", or ""
	Line int
	Span Span // its whole lines, with the last line end
}

// LinkForm is the syntax that a link is written in.
type LinkForm uint8

// The forms of a link.
const (
	Wiki       LinkForm = iota // [[Target]]
	Markdown                   // [text](Target.md)
	Reference                  // [text][label]; TargetSpan lies in the definition
	CanvasFile                 // a canvas's file node
)

// LinksTo is the type of a link that is neither a relation nor in a property.
const LinksTo = "links_to"

// Link is a link into the vault, never a URL.
type Link struct {
	Form   LinkForm
	Target string // decoded, without the anchor; "" for the note itself
	Anchor string // decoded, without the first "#": "Heading#Sub" or "^block"
	Text   string
	Type   string // "links_to", a relation, or a property's name
	Embed  bool
	Line   int
	Span   Span // the whole link
	// TargetSpan is the target as typed, without the anchor or angle brackets:
	// the bytes that a move replaces.
	TargetSpan Span
}

// Tag is one #tag in the body.
type Tag struct {
	Name string
	Line int
	Span Span // the name, without "#"
}

// Task is a list item with a checkbox.
type Task struct {
	Status     string
	Text       string
	Line       int
	StatusSpan Span // the character between the brackets
	Span       Span // the text
}

// Observation is a list item of the form "[category] text #tag (context)".
type Observation struct {
	Category string
	Text     string
	Tags     []string
	Context  string
	Line     int
	Span     Span // from "[" to the end of the line's text
}

// Problem is something wrong in a note that did not stop it being read.
type Problem struct {
	Kind    string // "frontmatter", "encoding", "sync_conflict", "too_large" or "unreadable"
	Line    int
	Message string
}

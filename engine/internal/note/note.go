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
	Base     bool // a .base file, of which only Text, Links and Problems are set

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
	Fields       []Field
	Elements     []Element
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
	CanvasFile                 // a canvas's file node, or a group's background
	HTML                       // src="a.png" or href="a.md"; Span is the attribute
	Definition                 // "[label]: Target.md", where no link uses it
	InBase                     // the quoted name of a file in a base's expression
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
	// Commented says that it lies in a "%% comment %%".
	Commented bool
	// Loose says that it lies in a part of the frontmatter that does not parse,
	// where nothing is escaped.
	Loose bool
	// OfBase says that a base names the file: a .base, or a note's code block.
	OfBase bool
	Line   int
	Span   Span // the whole link
	// TargetSpan is the target as typed, without the anchor or angle brackets:
	// the bytes that a move replaces.
	TargetSpan Span
	// AnchorSpan is the anchor as typed, without the first "#". If there is none,
	// it is the empty span at the end of the target.
	AnchorSpan Span
}

// Tag is one #tag in the body.
type Tag struct {
	Name string
	Line int
	Span Span // the name, without "#"
}

// Task is a list item with a checkbox, outside comments.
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

// Field is an inline field: "key:: value" as a line, or in brackets or parentheses.
type Field struct {
	Key, Value string
	Line       int
	Span       Span // from the "::" through the value
}

// Element is an HTML element that has an id, or an "a" that has a name.
type Element struct {
	ID   string
	Line int
	Span Span // its opening tag
}

// Problem is something wrong in a note that did not stop it being read.
type Problem struct {
	Kind    string // "frontmatter", "encoding", "sync_conflict", "too_large" or "unreadable"
	Line    int
	Message string
}

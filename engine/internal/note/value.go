package note

// Kind is the type of a property's value.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Date // a date or a date and time, kept as typed
	List
	Map
)

// Value is a property's value.
type Value struct {
	Kind   Kind
	Text   string // a scalar's text: "true", "7.5", "2031-04-09"
	Items  []Value
	Fields Properties
}

// Property is one key of the frontmatter, or of a map within it.
type Property struct {
	Key   string
	Value Value
	Line  int
}

// Properties are keys in the order that the file has them.
type Properties []Property

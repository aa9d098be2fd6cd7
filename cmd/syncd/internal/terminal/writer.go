package terminal

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"

	"golang.org/x/term"

	"github.com/syncd/syncd/engine"
)

// Style is how a piece of text looks when colour is on.
type Style string

// The styles, from the sixteen colours that follow the terminal's theme.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
	Match   Style = "1;31"
)

// Styled is one line's worth of text in a style.
type Styled struct {
	Style Style
	Text  string
}

// Of returns text in this style.
func (s Style) Of(text string) Styled { return Styled{s, text} }

// Writer is a buffered standard output or error. It remembers the first failed
// write, which Flush returns.
type Writer struct {
	Terminal bool
	Colour   bool

	buf  *bufio.Writer
	file *os.File // nil unless Terminal
}

// NewWriter wraps w. Colour is on if w is a terminal that can show it, and
// NO_COLOR is not set.
func NewWriter(w io.Writer, getenv func(string) string) *Writer {
	out := &Writer{buf: bufio.NewWriterSize(w, 32<<10)}
	if Is(w) {
		out.Terminal, out.file = true, w.(*os.File)
		out.Colour = getenv("NO_COLOR") == "" && getenv("TERM") != "dumb" && enableStyles(out.file)
	}
	return out
}

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Width returns the terminal's number of columns, or 80.
func (w *Writer) Width() int {
	if w.file != nil {
		if width, _, err := term.GetSize(int(w.file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 80
}

// Printf trusts its format and nothing else: every argument that is text goes
// through [Line]. A [Styled] argument, for %s, also gets its style.
func (w *Writer) Printf(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Styled:
			safe[i] = w.paint(arg.Style, Line(arg.Text))
		case error, fmt.Stringer:
			safe[i] = Line(fmt.Sprint(arg))
		default:
			if value := reflect.ValueOf(arg); value.Kind() == reflect.String {
				safe[i] = Line(value.String())
			} else {
				safe[i] = arg
			}
		}
	}
	fmt.Fprintf(w.buf, format, safe...)
}

func (s Styled) String() string { return s.Text }

// Lines writes text of several lines through safeText, and ends the last one.
func (w *Writer) Lines(text string) {
	for line := range strings.Lines(safeText(text)) {
		w.line(Plain, line)
	}
}

// Content writes a file's bytes: exactly to a pipe or a file, and through
// [Writer.Lines] to a terminal.
func (w *Writer) Content(r io.Reader) error {
	if !w.Terminal {
		_, err := io.Copy(w.buf, r)
		return err
	}
	data, err := io.ReadAll(r)
	text, isUnicode := engine.DecodeText(data)
	if !isUnicode {
		text = strings.TrimPrefix(string(data), "\ufeff") // it may be no text at all, so its bytes are shown as escapes
	}
	w.Lines(text)
	return err
}

// Diff writes a unified diff, coloured if colour is on. Unless it is for a
// person's eyes it is exact, so that patch(1) takes it.
func (w *Writer) Diff(diff string) {
	if !w.Terminal && !w.Colour {
		_, _ = w.buf.WriteString(diff)
		return
	}
	lines := strings.SplitAfter(safeText(diff), "\n")
	for i, line := range lines {
		switch {
		case line == "":
		case isFileHeader(lines, i) || i > 0 && isFileHeader(lines, i-1):
			w.line(Bold, line)
		default:
			w.line(map[byte]Style{'@': Cyan, '-': Red, '+': Green}[line[0]], line)
		}
	}
}

func isFileHeader(lines []string, i int) bool {
	return i+1 < len(lines) && strings.HasPrefix(lines[i], "--- ") && strings.HasPrefix(lines[i+1], "+++ ")
}

// Record writes text and a NUL, for xargs -0. It is exact except on a terminal.
func (w *Writer) Record(text string) {
	if w.Terminal {
		text = Line(text)
	}
	_, _ = w.buf.WriteString(text + "\x00")
}

// Flush writes out what is buffered.
func (w *Writer) Flush() error { return w.buf.Flush() }

func (w *Writer) line(style Style, safe string) {
	_, _ = w.buf.WriteString(w.paint(style, strings.TrimSuffix(safe, "\n")) + "\n")
}

func (w *Writer) paint(style Style, safe string) string {
	if !w.Colour || style == Plain || safe == "" {
		return safe
	}
	return "\x1b[" + string(style) + "m" + safe + "\x1b[0m"
}

package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	// Work that ends sooner than this shows nothing.
	progressDelay = 300 * time.Millisecond
	progressEvery = 100 * time.Millisecond
	barWidth      = 24
)

// Progress keeps one line at the bottom of a terminal up to date. What is
// written to it appears above that line. It is safe for concurrent use.
type Progress struct {
	out   io.Writer
	width func() int // nil if the line cannot be redrawn

	mu    sync.Mutex
	shown string
}

// NewProgress returns a Progress on w. Unless w is a terminal, it only passes writes on.
func NewProgress(w io.Writer, getenv func(string) string) *Progress {
	p := &Progress{out: w}
	if tty := NewWriter(w, getenv); tty.Terminal && getenv("TERM") != "dumb" {
		p.width = tty.Width
	}
	return p
}

// Watch shows label until stop is called, with a bar while measure gives a total.
// measure may be nil, and is not called at all unless there is a terminal.
func (p *Progress) Watch(label string, measure func() (done, total int)) (stop func()) {
	if p.width == nil {
		return func() {}
	}
	quit, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		defer p.show("")
		start := time.Now()
		for wait := progressDelay; ; wait = progressEvery {
			select {
			case <-quit:
				return
			case <-time.After(wait):
			}
			var done, total int
			if measure != nil {
				done, total = measure()
			}
			p.show(fit(Line(label)+" "+bar(done, total, time.Since(start)), p.width()-1))
		}
	}()
	return sync.OnceFunc(func() {
		close(quit)
		<-ended
	})
}

func bar(done, total int, elapsed time.Duration) string {
	seconds := int(elapsed.Seconds())
	if total <= 0 {
		return fmt.Sprintf("%c %ds", `|/-\`[elapsed/progressEvery%4], seconds)
	}
	full := barWidth * min(max(done, 0), total) / total
	return fmt.Sprintf("%s%s %d/%d %ds", strings.Repeat("█", full), strings.Repeat("░", barWidth-full), done, total, seconds)
}

func (p *Progress) show(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = io.WriteString(p.out, p.erase()+line)
	p.shown = line
}

// erase uses blanks, which need no escape sequence.
func (p *Progress) erase() string {
	if p.shown == "" {
		return ""
	}
	return "\r" + strings.Repeat(" ", Columns(p.shown)) + "\r"
}

// Write takes whole lines, such as a log's, and makes them safe with safeText.
func (p *Progress) Write(lines []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := io.WriteString(p.out, p.erase()+safeText(string(lines))+p.shown); err != nil {
		return 0, err
	}
	return len(lines), nil
}

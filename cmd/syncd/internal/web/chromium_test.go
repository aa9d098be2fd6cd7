package web_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

// patience only bounds a failure: every wait ends as soon as its condition holds.
const patience = 40 * time.Second

const windowWidth, windowHeight = 1360, 860

func findChromium(t *testing.T) string {
	if path := os.Getenv("SYNCD_TEST_CHROMIUM"); path != "" {
		return path
	}
	// The headless shell draws no window around the page, and so takes far less CPU.
	for _, name := range []string{"chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "no Chromium: put chromium-headless-shell or chromium on PATH, or its path in SYNCD_TEST_CHROMIUM"
	if os.Getenv("CI") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

func startChromium(t *testing.T) context.Context {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findChromium(t)), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun,
		chromedp.WindowSize(windowWidth, windowHeight), chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, flag := range []string{
		"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage", "disable-extensions",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	// Otherwise each navigation starts a process, and keeps the last page alive.
	options = append(options, chromedp.Flag("disable-features", "BackForwardCache,ProactivelySwapBrowsingInstance,RenderDocument,SpareRendererForSitePerProcess"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	if err := chromedp.Do(browser); err != nil {
		t.Fatalf("Chromium did not start: %v", err)
	}
	return browser
}

// A tab is the browser, and the daemon whose page it shows.
type tab struct {
	*daemontest.Server
	t   *testing.T
	ctx context.Context
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) signInLink() string {
	return daemontest.As[struct{ URL string }](b.Do("POST /v1/signin-links", nil)).URL
}

func (b *tab) signIn() {
	b.t.Helper()
	b.do(chromedp.Navigate(b.signInLink()))
	b.sees("#view h1", "Notes")
}

// visit goes to one of the page's own addresses.
func (b *tab) visit(hash string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(location.hash = %q, true)", hash))
}

// until waits for an expression to be true, across navigations.
func (b *tab) until(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(40 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + '\\n' + document.documentElement.innerText"))
			b.t.Fatalf("never true (%v): %s\nThe page: %s", err, expression, shown)
		}
	}
}

// find is an expression for the first visible element that holds a text.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.checkVisibility() && !e.disabled && e.textContent.includes(%q))", selector, text)
}

func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(find(selector, text))
}

// click presses the mouse on an element, so that one that is covered fails the test.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(window.aim = %s)?.getClientRects().length && (aim.scrollIntoView({block: 'center'}), window.spot = aim.getClientRects()[0])", find(selector, text)))
	spot, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64]("[spot.x + spot.width / 2, spot.y + spot.height / 2]"))
	if err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.MouseClickXY(spot[0], spot[1]))
}

// searchFor presses "/" and types. chromedp's own key would insert the slash
// even though the page cancels it, which a real key does not.
func (b *tab) searchFor(keys string) {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"}); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.KeyEvent(keys))
}

// run evaluates statements once, which may await.
func (b *tab) run(statements string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(window.ran = null, (async () => { %s })().then(() => (window.ran = true), (error) => (window.ran = error)))", statements))
	b.until("ran === true || ran && (() => { throw ran; })()")
}

// count waits for a selector to match so many elements.
func (b *tab) count(selector string, n int) {
	b.t.Helper()
	b.until(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, n))
}

// inView waits for an element to have the focus, within the window.
func (b *tab) inView(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(e => e === document.activeElement && e.getBoundingClientRect().top > 0 && e.getBoundingClientRect().top < innerHeight)(%s)", find(selector, text)))
}

// look has the page look at the vault now, and not at its next poll.
func (b *tab) look() { b.until("document.dispatchEvent(new Event('visibilitychange'))") }

// confirm agrees to a dialog, and waits for the report.
func (b *tab) confirm(verb, report string) {
	b.t.Helper()
	b.click("dialog footer button", verb)
	b.sees("#toast", report)
}

// as makes a request as an agent. It must succeed.
func (b *tab) as(agent, route string, body any) {
	b.t.Helper()
	if reply := b.Do(route, body, "Syncd-Agent", agent); reply.Status >= 300 {
		b.t.Fatalf("%s: %d %s", route, reply.Status, reply.Body)
	}
}

// save writes files as an editor would, and waits until syncd has seen them.
func (b *tab) save(files map[string]string) {
	b.t.Helper()
	for path, content := range files {
		b.WriteFile(path, content)
	}
	b.Do("POST /v1/sync", nil).Want(http.StatusOK)
}

// lists waits for the search's hits to be exactly these titles.
func (b *tab) lists(titles ...string) {
	b.t.Helper()
	b.until(fmt.Sprintf("[...document.querySelectorAll('.hits strong')].map(e => e.textContent).sort().join() === %q", strings.Join(titles, ",")))
}

func (b *tab) wantFile(path, content string) {
	b.t.Helper()
	if got := b.ReadFile(path); got != content {
		b.t.Errorf("%s holds %q, want %q", path, got, content)
	}
}

package auth

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
	"github.com/syncd/syncd/engine"
)

var quiet = slog.New(slog.DiscardHandler)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func codeOf(err error) engine.Code {
	if refusal, ok := errors.AsType[*engine.Error](err); ok {
		return refusal.Code
	}
	return ""
}

func open(t *testing.T, dir, ownerToken string) *Keyring {
	t.Helper()
	k, err := Open(dir, ownerToken, quiet)
	must(t, err)
	return k
}

func create(t *testing.T, k *Keyring, token Token) (secret string, id Identity) {
	t.Helper()
	_, secret, err := k.Create(token)
	must(t, err)
	id, ok := k.Bearer(secret)
	if !ok {
		t.Fatal("a new token is refused")
	}
	return secret, id
}

func signIn(t *testing.T, k *Keyring, id Identity) (cookie string, browser Identity) {
	t.Helper()
	cookie, err := k.SignIn(k.NewCode(id))
	must(t, err)
	browser, ok := k.Cookie(cookie)
	if !ok {
		t.Fatal("a new cookie is refused")
	}
	return cookie, browser
}

func accepted(_ Identity, ok bool) bool { return ok }

func wantNotStored(t *testing.T, dir string, secrets ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		for _, secret := range secrets {
			if strings.Contains(string(data), secret) {
				t.Errorf("%s holds a secret", entry.Name())
			}
		}
	}
}

func TestTokensAndCookiesOutliveARestartAsHashes(t *testing.T) {
	dir := t.TempDir()
	k := open(t, dir, "")
	secret, id := create(t, k, Token{Name: "reader", ReadOnly: true, Allow: []string{"Plot"}, Deny: []string{"Plot/Shed/**"}})
	cookie, _ := signIn(t, k, id)
	wantNotStored(t, dir, secret, cookie)

	k = open(t, dir, "")
	want := engine.Caller{Name: "reader", ReadOnly: true, Allow: []string{"Plot"}, Deny: []string{"Plot/Shed/**"}}
	bearer, _ := k.Bearer(secret)
	browser, _ := k.Cookie(cookie)
	for _, id := range []Identity{bearer, browser} {
		if id.Owner || !reflect.DeepEqual(id.Caller, want) {
			t.Errorf("got %+v", id)
		}
	}
	for _, wrong := range []string{"", cookie, digest(secret), secret[:len(secret)-1]} {
		if accepted(k.Bearer(wrong)) {
			t.Errorf("%q is taken for a token", wrong)
		}
	}
	if accepted(k.Cookie(secret)) {
		t.Error("a token is taken for a cookie")
	}
}

func TestBadTokensAreRefused(t *testing.T) {
	k := open(t, t.TempDir(), "")
	create(t, k, Token{Name: "Ann"})
	var tokens []Token
	for _, name := range []string{"", "ann", "Owner", engine.ByDisk, "..", "a/b", `a\b`, " a", "a\nb", "\xff", strings.Repeat("a", maxName+1)} {
		tokens = append(tokens, Token{Name: name})
	}
	for _, glob := range []string{"", "/home/ann", "~/Notes", `C:\Notes`, "../a", "a//b", "a/./b", "[a"} {
		tokens = append(tokens, Token{Name: "bob", Allow: []string{glob}}, Token{Name: "bob", Deny: []string{glob}})
	}
	for _, token := range tokens {
		if _, _, err := k.Create(token); codeOf(err) != engine.CodeInvalidRequest {
			t.Errorf("%+v: %v", token, err)
		}
	}
	if got := k.Tokens(); len(got) != 1 {
		t.Errorf("the tokens are %+v", got)
	}
}

func TestRevokingEndsATokenItsLinksAndItsCookies(t *testing.T) {
	dir := t.TempDir()
	k := open(t, dir, "")
	secret, id := create(t, k, Token{Name: "ann"})
	other, _ := create(t, k, Token{Name: "bob"})
	cookie, browser := signIn(t, k, id)
	code, told := k.NewCode(id), make(chan struct{})
	browser.OnRevoke(func() { close(told) })

	_, err := k.Revoke("ANN")
	must(t, err)
	if !id.Revoked() || !browser.Revoked() {
		t.Fatal("open requests go on")
	}
	<-told
	if _, err := k.SignIn(code); codeOf(err) != engine.CodeUnauthorized {
		t.Errorf("its link: %v", err)
	}
	if _, err := k.Revoke("ann"); codeOf(err) != engine.CodeNotFound {
		t.Errorf("revoking it again: %v", err)
	}
	create(t, k, Token{Name: "ann"})
	for _, k := range []*Keyring{k, open(t, dir, "")} {
		if accepted(k.Bearer(secret)) || accepted(k.Cookie(cookie)) || !accepted(k.Bearer(other)) {
			t.Error("the wrong credentials work")
		}
	}
}

func TestWhenNothingCanBeSavedNoTokenIsMadeButOneStillEnds(t *testing.T) {
	dir := t.TempDir()
	k := open(t, dir, "")
	secret, _ := create(t, k, Token{Name: "ann"})
	obstacle := filepath.Join(dir, tokensFile+".tmp")
	must(t, os.MkdirAll(filepath.Join(obstacle, "in the way"), 0o700))
	if _, _, err := k.Create(Token{Name: "bob"}); err == nil || len(k.Tokens()) != 1 {
		t.Errorf("created %+v, %v", k.Tokens(), err)
	}
	if _, err := k.Revoke("ann"); err == nil || accepted(k.Bearer(secret)) {
		t.Errorf("the token works, or the failure is not told: %v", err)
	}
	must(t, os.RemoveAll(obstacle))
	_, err := k.Revoke("ann")
	must(t, err)
	if accepted(open(t, dir, "").Bearer(secret)) {
		t.Error("the token is back after a restart")
	}
}

func TestLinksWorkOnceAndLinksAndCookiesExpire(t *testing.T) {
	k, now := open(t, t.TempDir(), ""), time.Now()
	k.now = func() time.Time { return now }
	_, id := create(t, k, Token{Name: "ann"})
	used, late := k.NewCode(id), k.NewCode(id)
	now = now.Add(CodeLife - time.Second)
	cookie, err := k.SignIn(used)
	must(t, err)
	_, again := k.SignIn(used)
	now = now.Add(time.Second)
	if _, err := k.SignIn(late); codeOf(err) != engine.CodeUnauthorized || codeOf(again) != engine.CodeUnauthorized {
		t.Errorf("a late link: %v; a used one: %v", err, again)
	}
	for _, want := range []bool{true, false} {
		if now = now.Add(SessionLife - time.Minute); accepted(k.Cookie(cookie)) != want {
			t.Errorf("at %v the cookie's working is not %v", now, want)
		}
	}
}

// The first release reads format 1, and knows nothing of proposing.
func TestAnOlderReleaseNeverReadsAProposingToken(t *testing.T) {
	dir := t.TempDir()
	k := open(t, dir, "")
	asFirstRelease := func() error { return statefile.Read(filepath.Join(dir, tokensFile), 1, new([]storedToken)) }
	create(t, k, Token{Name: "ann"})
	must(t, asFirstRelease())
	secret, _ := create(t, k, Token{Name: "intern", Propose: true})
	if err := asFirstRelease(); err == nil || !strings.Contains(err.Error(), "upgrade syncd") {
		t.Errorf("it got %v", err)
	}
	k = open(t, dir, "")
	id, _ := k.Bearer(secret)
	if _, browser := signIn(t, k, id); !id.Caller.Propose || !browser.Caller.Propose {
		t.Errorf("after a restart: %+v, and signed in: %+v", id.Caller, browser.Caller)
	}
	_, err := k.Revoke("intern")
	must(t, errors.Join(err, asFirstRelease()))
	if _, _, err := k.Create(Token{Name: "both", Propose: true, ReadOnly: true}); codeOf(err) != engine.CodeInvalidRequest {
		t.Error(err)
	}
}

func TestSigningOutEndsOneBrowser(t *testing.T) {
	dir := t.TempDir()
	k := open(t, dir, "")
	_, id := create(t, k, Token{Name: "ann"})
	leaving, gone := signIn(t, k, id)
	staying, kept := signIn(t, k, id)
	must(t, k.SignOut(leaving))
	must(t, k.SignOut(leaving))
	if !gone.Revoked() || kept.Revoked() || id.Revoked() {
		t.Error("the wrong requests ended")
	}
	if k = open(t, dir, ""); accepted(k.Cookie(leaving)) || !accepted(k.Cookie(staying)) {
		t.Error("the wrong cookie works after a restart")
	}
}

func TestTooManySignInsEndThatTokensOldest(t *testing.T) {
	k := open(t, t.TempDir(), "")
	_, ann := create(t, k, Token{Name: "ann"})
	_, bob := create(t, k, Token{Name: "bob"})
	bobs, _ := signIn(t, k, bob)
	oldest, pushedOut := signIn(t, k, ann)
	next, kept := signIn(t, k, ann)
	for range perToken - 1 {
		signIn(t, k, ann)
	}
	if accepted(k.Cookie(oldest)) || !accepted(k.Cookie(next)) || !accepted(k.Cookie(bobs)) {
		t.Error("the wrong cookies work")
	}
	// Signing out can no longer find it, so nothing else would end its streams.
	if !pushedOut.Revoked() || kept.Revoked() {
		t.Error("the wrong requests ended")
	}
}

func TestOnlyTheOwnerActsUnderOtherNames(t *testing.T) {
	owner, ann := Identity{Owner: true}, Identity{Caller: engine.Caller{Name: "Ann"}}
	for _, c := range []struct {
		id          Identity
		agent, want string
		code        engine.Code
	}{
		{id: owner}, {id: owner, agent: "bob", want: "bob"},
		{id: owner, agent: strings.ToUpper(engine.ByDisk), code: engine.CodeInvalidRequest},
		{id: owner, agent: "a\x1b[2J", code: engine.CodeInvalidRequest},
		{id: ann, want: "Ann"}, {id: ann, agent: "ann", want: "Ann"},
		{id: ann, agent: "bob", want: "Ann", code: engine.CodeForbidden},
	} {
		if got, err := c.id.As(c.agent); got.Name != c.want || codeOf(err) != c.code {
			t.Errorf("%+v: got %q, %v", c, got.Name, err)
		}
	}
}

func TestARequestWithoutAnIdentityMayDoNothing(t *testing.T) {
	if id := From(t.Context()); id.Owner || !id.Caller.ReadOnly || !reflect.DeepEqual(id.Caller.Deny, []string{"**"}) {
		t.Errorf("got %+v", id)
	}
	if !From(With(t.Context(), Identity{Owner: true})).Owner {
		t.Error("the identity was lost")
	}
}

func TestCommandsThatStartTogetherAgreeOnTheOwnersToken(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	tokens := make([]string, 8)
	var wg sync.WaitGroup
	for i := range tokens {
		wg.Go(func() { tokens[i], _ = OwnerToken(dir) })
	}
	wg.Wait()
	k := open(t, dir, "")
	for _, token := range tokens {
		if id, _ := k.Bearer(token); !id.Owner || Named(dir, token) {
			t.Errorf("%q is not the owner's", token)
		}
	}
}

func TestAnOwnersTokenThatIsCutShortIsReplaced(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, ownerFile), []byte("syncd_A"), 0o600))
	k := open(t, dir, "")
	token, err := OwnerToken(dir)
	must(t, err)
	if aside, _ := filepath.Glob(filepath.Join(dir, "token.damaged-*")); accepted(k.Bearer("syncd_A")) || !accepted(k.Bearer(token)) || len(aside) != 1 {
		t.Errorf("the token is %q, and %q is set aside", token, aside)
	}
}

func TestAChosenOwnersTokenIsNeverStoredAndEndsWithItsDaemon(t *testing.T) {
	const chosen = "a secret of my own"
	dir := t.TempDir()
	kept, err := OwnerToken(dir)
	must(t, err)
	k := open(t, dir, chosen)
	standIn, err := OwnerToken(dir)
	must(t, err)
	owner, _ := k.Bearer(chosen)
	if !owner.Owner || !accepted(k.Bearer(standIn)) || accepted(k.Bearer(kept)) {
		t.Error("the wrong tokens work")
	}
	cookie, _ := signIn(t, k, owner)
	named, _ := create(t, k, Token{Name: "ann"})
	wantNotStored(t, dir, chosen)

	k = open(t, dir, "") // with no Close, as after a crash
	if token, _ := OwnerToken(dir); token != kept || accepted(k.Bearer(chosen)) || accepted(k.Bearer(standIn)) || accepted(k.Cookie(cookie)) {
		t.Error("the chosen token has outlived its daemon")
	}
	if _, err := Open(dir, named, quiet); err == nil {
		t.Error("a named token became the owner's")
	}
}

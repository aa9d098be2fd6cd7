package auth

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
	"github.com/syncd/syncd/engine"
)

const (
	sessionsFile    = "sessions.json"
	sessionsVersion = 1

	// CodeLife is how long a sign-in link works, and SessionLife its cookie.
	CodeLife    = 5 * time.Minute
	SessionLife = 30 * 24 * time.Hour

	perToken = 32 // links, and cookies; more push out the token's oldest
)

// A pass is a secret that stands for a token until it expires.
type pass struct {
	Hash    string    `json:"hash"`
	Token   string    `json:"token"` // the token's hash
	Expires time.Time `json:"expires"`
}

// A session is a signed-in browser.
type session struct {
	pass
	ended context.Context
	end   context.CancelFunc
}

// NewCode returns a code that signs one browser in with id's rights.
func (k *Keyring) NewCode(id Identity) string {
	secret := rand.Text()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.codes = append(k.codes, pass{digest(secret), id.token, k.now().Add(CodeLife)})
	k.codes = prune(k, k.codes, func(p pass) pass { return p })
	return secret
}

// SignIn spends a code, and returns a cookie's value.
func (k *Keyring) SignIn(code string) (string, error) {
	hash, secret := digest(code), rand.Text()
	k.mu.Lock()
	defer k.mu.Unlock()
	i := slices.IndexFunc(k.codes, func(p pass) bool { return p.Hash == hash && k.live(p) })
	if i < 0 {
		return "", refuse(engine.CodeUnauthorized, "this sign-in link has been used or has expired; run `syncd open` for a new one")
	}
	s := &session{pass: pass{digest(secret), k.codes[i].Token, k.now().Add(SessionLife)}}
	k.codes = slices.Delete(k.codes, i, i+1)
	k.begin(s)
	all := append(k.sessions, s)
	k.sessions = prune(k, all, func(s *session) pass { return s.pass })
	for _, dropped := range all {
		if !slices.Contains(k.sessions, dropped) {
			dropped.end() // SignOut could no longer find it to end its streams
		}
	}
	// On a full disk the page is needed most; the cookie then lasts until a restart.
	_ = k.saveSessions()
	return secret, nil
}

// Cookie returns the identity of the browser that holds this cookie.
func (k *Keyring) Cookie(secret string) (Identity, bool) {
	hash := digest(secret)
	k.mu.RLock()
	defer k.mu.RUnlock()
	for _, s := range k.sessions {
		if s.Hash == hash && k.live(s.pass) {
			id := k.grants[s.Token].Identity
			id.revoked = s.ended
			return id, true
		}
	}
	return Identity{}, false
}

// SignOut ends a cookie and its open requests.
func (k *Keyring) SignOut(secret string) error {
	hash := digest(secret)
	k.mu.Lock()
	defer k.mu.Unlock()
	i := slices.IndexFunc(k.sessions, func(s *session) bool { return s.Hash == hash })
	if i < 0 {
		return nil
	}
	k.sessions[i].end()
	k.sessions = slices.Delete(k.sessions, i, i+1)
	return k.saveSessions()
}

// begin ties a session's end to its token's.
func (k *Keyring) begin(s *session) {
	parent := k.grants[s.Token].revoked
	if parent == nil {
		parent = context.Background()
	}
	s.ended, s.end = context.WithCancel(parent)
}

func (k *Keyring) live(p pass) bool {
	_, granted := k.grants[p.Token]
	return granted && k.now().Before(p.Expires)
}

// prune keeps each token's newest live passes.
func prune[T any](k *Keyring, items []T, passOf func(T) pass) []T {
	var kept []T
	counts := map[string]int{}
	for _, item := range slices.Backward(items) {
		if p := passOf(item); k.live(p) && counts[p.Token] < perToken {
			counts[p.Token]++
			kept = append(kept, item)
		}
	}
	slices.Reverse(kept)
	return kept
}

func (k *Keyring) saveSessions() error {
	passes := make([]pass, len(k.sessions))
	for i, s := range k.sessions {
		passes[i] = s.pass
	}
	if err := statefile.Save(k.path(sessionsFile), sessionsVersion, passes); err != nil {
		return fmt.Errorf("cannot save the signed-in browsers: %w", err)
	}
	return nil
}

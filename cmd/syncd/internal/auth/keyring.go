package auth

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
	"github.com/syncd/syncd/engine"
)

const (
	tokensFile = "tokens.json"
	// The file has format 2 only while a token proposes. A release that reads format 1 would
	// take that token for a full writer, and so must refuse the file.
	tokensVersion, plainTokensVersion = 2, 1
)

// onDisk matches the start of an absolute path, on any system.
var onDisk = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(/|~[/\\]|[A-Za-z]:[/\\]|\\\\)`) })

// Token describes a named token. Its secret is shown once, when it is made.
type Token struct {
	Name     string    `json:"name"`
	ReadOnly bool      `json:"read_only"`
	Propose  bool      `json:"propose" doc:"Its writes are stored as proposals, and change no file"`
	Allow    []string  `json:"allow"`
	Deny     []string  `json:"deny"`
	Created  time.Time `json:"created"`
}

type storedToken struct {
	Token
	Hash string `json:"hash"`
}

// A grant is a live token.
type grant struct {
	Identity
	revoke context.CancelFunc
}

// Keyring holds one state directory's credentials. Its opener must hold the
// directory's lock. It is safe for concurrent use.
type Keyring struct {
	dir string
	now func() time.Time

	mu       sync.RWMutex
	grants   map[string]grant // by hash, the owner's too
	tokens   []storedToken
	sessions []*session
	codes    []pass
}

// Open loads the credentials. The owner's token is ownerToken, or if that is ""
// the one kept in the state directory. A named token is never the owner's.
func Open(stateDir, ownerToken string, log *slog.Logger) (*Keyring, error) {
	if Named(stateDir, ownerToken) {
		return nil, errors.New("SYNCD_TOKEN is a named token, or another that syncd made and no longer accepts, and cannot be the owner's; unset it, or set it to a secret of your own")
	}
	k := &Keyring{dir: stateDir, now: time.Now, grants: map[string]grant{}}
	err := statefile.Load(k.path(tokensFile), tokensVersion, &k.tokens, log, "make the named tokens again with `syncd token create`")
	if err != nil {
		return nil, err
	}
	var sessions []pass
	if err := statefile.Load(k.path(sessionsFile), sessionsVersion, &sessions, log, "sign in again with `syncd open`"); err != nil {
		return nil, err
	}

	if err := k.grantOwner(ownerToken, log); err != nil {
		return nil, err
	}
	for _, t := range k.tokens {
		k.grant(t)
	}
	for _, p := range sessions {
		s := &session{pass: p}
		k.begin(s)
		k.sessions = append(k.sessions, s)
	}
	return k, nil
}

func (k *Keyring) grantOwner(chosen string, log *slog.Logger) (err error) {
	var local string
	if chosen == "" {
		if err := k.Close(); err != nil { // a crashed daemon's stand-in
			return err
		}
		if local, err = keptToken(k.dir, log); err != nil {
			return err
		}
	} else {
		local = standIn(chosen)
		if err := statefile.Write(k.path(localFile), []byte(local+"\n")); err != nil {
			log.Warn("commands will need SYNCD_TOKEN set, as the state directory cannot be written", "error", err)
		}
	}
	owner := grant{Identity: Identity{Owner: true, token: digest(local)}}
	k.grants[owner.token] = owner
	if chosen != "" {
		k.grants[digest(chosen)] = owner
	}
	return nil
}

// Close removes what only a running daemon needs.
func (k *Keyring) Close() error {
	if err := os.Remove(k.path(localFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (k *Keyring) path(file string) string { return filepath.Join(k.dir, file) }

func (k *Keyring) grant(t storedToken) {
	revoked, revoke := context.WithCancel(context.Background())
	caller := engine.Caller{Name: t.Name, ReadOnly: t.ReadOnly, Propose: t.Propose, Allow: t.Allow, Deny: t.Deny}
	k.grants[t.Hash] = grant{Identity{Caller: caller, token: t.Hash, revoked: revoked}, revoke}
}

// Bearer returns the identity of whoever holds this token.
func (k *Keyring) Bearer(secret string) (Identity, bool) {
	hash := digest(secret)
	k.mu.RLock()
	defer k.mu.RUnlock()
	g, ok := k.grants[hash]
	return g.Identity, ok
}

// Tokens lists the named tokens, oldest first.
func (k *Keyring) Tokens() []Token {
	k.mu.RLock()
	defer k.mu.RUnlock()
	tokens := make([]Token, len(k.tokens))
	for i, t := range k.tokens {
		tokens[i] = t.Token
	}
	return tokens
}

// Create makes a named token, and returns it with its secret.
func (k *Keyring) Create(t Token) (Token, string, error) {
	if err := t.check(); err != nil {
		return Token{}, "", err
	}
	t.Allow, t.Deny = append([]string{}, t.Allow...), append([]string{}, t.Deny...)
	t.Created = k.now().UTC().Truncate(time.Second)
	secret := newSecret()
	stored := storedToken{t, digest(secret)}

	k.mu.Lock()
	defer k.mu.Unlock()
	if k.find(t.Name) >= 0 {
		return Token{}, "", refuse(engine.CodeInvalidRequest, "there is a token named %q; revoke it or pick another name", t.Name)
	}
	if err := k.saveTokens(append(slices.Clone(k.tokens), stored)); err != nil {
		return Token{}, "", err
	}
	k.grant(stored)
	return t, secret, nil
}

// Revoke ends a named token, its cookies and its open requests.
func (k *Keyring) Revoke(name string) (Token, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	i := k.find(name)
	if i < 0 {
		return Token{}, refuse(engine.CodeNotFound, "no token is named %q; `syncd token list` shows them", name)
	}
	t := k.tokens[i]
	// It stops working now, even if a full disk keeps that from being recorded.
	if g, ok := k.grants[t.Hash]; ok {
		g.revoke()
		delete(k.grants, t.Hash)
	}
	return t.Token, k.saveTokens(slices.Delete(slices.Clone(k.tokens), i, i+1))
}

func (k *Keyring) find(name string) int {
	return slices.IndexFunc(k.tokens, func(t storedToken) bool { return strings.EqualFold(t.Name, name) })
}

func (k *Keyring) saveTokens(tokens []storedToken) error {
	version := plainTokensVersion
	if slices.ContainsFunc(tokens, func(t storedToken) bool { return t.Propose }) {
		version = tokensVersion
	}
	if err := statefile.Save(k.path(tokensFile), version, tokens); err != nil {
		return fmt.Errorf("cannot save the tokens: %w", err)
	}
	k.tokens = tokens
	return nil
}

func (t Token) check() error {
	if err := checkName(t.Name); err != nil {
		return err
	}
	if strings.EqualFold(t.Name, "owner") || strings.Trim(t.Name, ".") == "" || strings.ContainsAny(t.Name, `/\`) {
		return refuse(engine.CodeInvalidRequest, `%q cannot name a token; pick a name other than "owner", with no slashes`, t.Name)
	}
	if t.ReadOnly && t.Propose {
		return refuse(engine.CodeInvalidRequest, "a read-only token cannot propose; choose one of the two")
	}
	for _, glob := range slices.Concat(t.Allow, t.Deny) {
		// A glob that can match no path would deny nothing, silently.
		if onDisk().MatchString(glob) {
			return refuse(engine.CodeInvalidRequest, "%q looks like a path on the disk; write it from the vault's root, such as Projects/Private, and it holds in every vault", glob)
		}
		parts := strings.Split(strings.Trim(strings.TrimPrefix(glob, "./"), "/"), "/")
		if !doublestar.ValidatePattern(glob) || slices.ContainsFunc(parts, func(p string) bool { return p == "" || p == "." || p == ".." }) {
			return refuse(engine.CodeInvalidRequest, "%q is not a glob of paths in the vault, such as Projects or Journal/**/*.md", glob)
		}
	}
	return nil
}

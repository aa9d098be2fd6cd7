// Package auth tells who is calling. Named tokens and cookies are stored only as
// hashes, a named token cannot act as another writer, and revoking a token ends
// its cookies and its open streams.
package auth

import (
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine"
)

const maxName = 100

// Identity is who a request is from.
type Identity struct {
	// Park, if set, gives the request's turn back. It is for [engine.OnWait].
	Park func()

	Caller engine.Caller
	Owner  bool // may name any agent; a named token is always itself

	token   string          // the hash of the token behind it
	revoked context.Context // ends when the credential does; nil if it cannot
}

type identityKey struct{}

// With returns a context that carries id.
func With(ctx context.Context, id Identity) context.Context {
	return context.WithValue(ctx, identityKey{}, id)
}

// From returns the identity in ctx. Without one it fails closed: the result
// sees nothing and writes nothing.
func From(ctx context.Context) Identity {
	if id, ok := ctx.Value(identityKey{}).(Identity); ok {
		return id
	}
	return Identity{Caller: engine.Caller{Name: "nobody", ReadOnly: true, Deny: []string{"**"}}}
}

// As returns the caller that acts under an agent's name; "" keeps its own.
func (id Identity) As(agent string) (engine.Caller, error) {
	c := id.Caller
	switch {
	case agent == "":
	case id.Owner:
		if err := checkName(agent); err != nil {
			return c, err
		}
		c.Name = agent
	case !strings.EqualFold(agent, c.Name):
		return c, refuse(engine.CodeForbidden, "this token acts as %q and cannot act as %q; leave the agent's name out", c.Name, agent)
	}
	return c, nil
}

// OnRevoke calls f if the identity's token is revoked, or its browser signs
// out, before stop is called.
func (id Identity) OnRevoke(f func()) (stop func() bool) {
	if id.revoked == nil {
		return func() bool { return true }
	}
	return context.AfterFunc(id.revoked, f)
}

// Revoked reports whether the credential has ended since it was presented.
func (id Identity) Revoked() bool { return id.revoked != nil && id.revoked.Err() != nil }

func checkName(name string) error {
	if strings.EqualFold(name, engine.ByDisk) {
		return refuse(engine.CodeInvalidRequest, "%q stands for changes made outside syncd; pick another name", name)
	}
	if name == "" || len(name) > maxName || strings.TrimSpace(name) != name || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return refuse(engine.CodeInvalidRequest, "a writer's name is 1 to %d bytes of text, with no control characters and no space at either end", maxName)
	}
	return nil
}

func refuse(code engine.Code, format string, args ...any) error {
	return &engine.Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

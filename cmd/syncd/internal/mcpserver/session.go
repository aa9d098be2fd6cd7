package mcpserver

import (
	"context"
	"crypto/rand"
	"sync"
	"time"
)

const (
	// maxSessions is how many sessions one token keeps that have called a tool, and
	// how many that have not. Counting them apart means that a client which connects
	// again and again cannot push out one that is at work.
	maxSessions = 1000
	// sessionLife is how long a session lasts without a request.
	sessionLife = 24 * time.Hour
	// maxClientName is how many characters of a client's name are kept. It is more
	// than a writer's name may have, so a name that was cut is never written under.
	maxClientName = 101
	// maxProjects is how many projects a session remembers its agent in.
	maxProjects = 64
)

// A session is what is remembered of a connection between its requests. All of
// it is bounded in size. The server's mu guards what changes.
type session struct {
	id, user, client string

	used    time.Time
	working bool // it has called a tool
	calls   map[string]context.CancelFunc
	registrations
}

// registrations are the agents that one connection has registered.
type registrations struct {
	latest    string
	byProject map[string]string
	writers   []string // the names that it has written under, registered or not
}

// sessions are kept here rather than by the SDK, which bounds neither their number
// nor their size, and serves 2026-07-28 only if it keeps none.
type sessions struct {
	mu   sync.Mutex
	byID map[string]*session
}

func (all *sessions) begin(user, client string) *session {
	s := &session{id: rand.Text(), user: user, client: client, used: time.Now()}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.makeRoom(user, false)
	all.byID[s.id] = s
	return s
}

// find returns a session, or nil if it has ended.
func (all *sessions) find(id string) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.byID[id]; s != nil && time.Since(s.used) < sessionLife {
		return s
	}
	return nil
}

func (all *sessions) touch(s *session, working bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if working && !s.working {
		all.makeRoom(s.user, true)
		s.working = true
	}
	s.used = time.Now()
}

func (all *sessions) end(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.byID, s.id)
}

// makeRoom ends the sessions that have expired, and if the user still has as many
// of this kind as it may, the one that was used longest ago. The caller holds mu.
func (all *sessions) makeRoom(user string, working bool) {
	var oldest *session
	count, expiry := 0, time.Now().Add(-sessionLife)
	for id, s := range all.byID {
		if s.used.Before(expiry) {
			delete(all.byID, id)
		} else if s.user == user && s.working == working {
			count++
			if oldest == nil || s.used.Before(oldest.used) {
				oldest = s
			}
		}
	}
	if count >= maxSessions {
		delete(all.byID, oldest.id)
	}
}

// track lets the session's client cancel a request by its id, until done is called.
func (all *sessions) track(s *session, request string, cancel context.CancelFunc) (done func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if s.calls == nil {
		s.calls = map[string]context.CancelFunc{}
	}
	s.calls[request] = cancel
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(s.calls, request)
	}
}

func (all *sessions) cancel(s *session, request string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if cancel := s.calls[request]; cancel != nil {
		cancel()
	}
}

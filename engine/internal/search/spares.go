package search

import (
	"sync"
	"time"
)

// spares has the builders that are not in use, so that their vocabularies last from
// note to note. A sync.Pool would lose them to the collections of a scan.
var spares shelf

// shelfLife is how long a shelf goes unused before it is cleared, at least.
const shelfLife = time.Second

// A shelf hands out the builder that was put on it last, whose memory is the likeliest
// to be in a cache.
type shelf struct {
	mu       sync.Mutex
	builders []*builder
	watched  bool // a call of expire is coming
	used     bool // since the last
}

func (s *shelf) take() *builder {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.builders) - 1
	if last < 0 {
		return &builder{vocabulary: newVocabulary()}
	}
	b := s.builders[last]
	s.builders = s.builders[:last]
	return b
}

func (s *shelf) put(b *builder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.builders, s.used = append(s.builders, b), true
	if !s.watched {
		s.watched = true
		time.AfterFunc(shelfLife, s.expire)
	}
}

func (s *shelf) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watched, s.used = s.used, false; s.watched {
		time.AfterFunc(shelfLife, s.expire)
	} else {
		s.builders = nil
	}
}

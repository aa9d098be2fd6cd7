package read

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// A propertySurvey knows the properties of each note, as indexes into uses.
type propertySurvey struct {
	survey[[]uint32]
	uses []propertyUse

	numberingMu sync.Mutex // for the goroutines of one query
	numbers     map[propertyUse]uint32
}

// A propertyUse is a property as one note has it.
type propertyUse struct {
	spelling string
	kind     note.Kind
	repeat   bool // the note has had the name before, as "Status" and then "status"
}

// spareUses is how many uses that no note has any longer are put up with.
const spareUses = 1024

// count returns the properties in r's view, the most used first.
func (s *propertySurvey) count(ctx context.Context, r *reading) ([]PropertyCount, error) {
	s.follow(r)
	if err := s.eachUnknown(ctx, r, func(*reading) learner[[]uint32] { return s.usesOf }); err != nil {
		return nil, err
	}
	notes := make([]int, len(s.uses))
	var inUse []uint32 // as they first come, so that the first note's spelling is a name's
	for _, row := range s.order {
		for _, use := range s.rows[row].facts {
			if notes[use]++; notes[use] == 1 {
				inUse = append(inUse, use)
			}
		}
	}
	var counts tally[PropertyCount]
	for _, number := range inUse {
		use := s.uses[number]
		count := counts.of(use.spelling)
		if count.Count == 0 {
			count.Name = use.spelling
		}
		if !use.repeat {
			count.Count += notes[number]
		}
		if i, found := slices.BinarySearch(count.Types, propertyTypes[use.kind]); !found {
			count.Types = slices.Insert(count.Types, i, propertyTypes[use.kind])
		}
	}
	if len(s.uses) > 2*len(inUse)+spareUses {
		s.survey, s.uses, s.numbers = survey[[]uint32]{}, nil, nil
	}
	return counts.sorted(func(p *PropertyCount) int { return p.Count }), nil
}

func (s *propertySurvey) usesOf(e *catalog.Entry, load recordLoader) (numbers []uint32, err error) {
	if !e.Is(catalog.HasProperties) {
		return nil, nil
	}
	err = load(func(record []byte) error {
		properties, err := note.RecordProperties(record)
		numbers = make([]uint32, len(properties))
		had := map[string]bool{}
		for i, p := range properties {
			key := name.Fold(p.Key)
			numbers[i], had[key] = s.number(propertyUse{spelling: p.Key, kind: p.Value.Kind, repeat: had[key]}), true
		}
		return damaged(err)
	})
	return numbers, err
}

func (s *propertySurvey) number(use propertyUse) uint32 {
	s.numberingMu.Lock()
	defer s.numberingMu.Unlock()
	number, found := s.numbers[use]
	if !found {
		if s.numbers == nil {
			s.numbers = map[propertyUse]uint32{}
		}
		use.spelling, number = strings.Clone(use.spelling), uint32(len(s.uses))
		s.uses, s.numbers[use] = append(s.uses, use), number
	}
	return number
}

package search

import (
	"context"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func randomOf(rnd *rand.Rand, n int, pieces ...string) (s string) {
	for range n {
		s += pieces[rnd.IntN(len(pieces))]
	}
	return s
}

func machineOf(t *testing.T, re *regexp.Regexp) *machine {
	p, err := newPattern(re)
	if err != nil {
		t.Fatal(err)
	}
	return &machine{pattern: p}
}

func TestMachineAgreesWithPackageRegexp(t *testing.T) {
	rnd, outcomes := rand.New(rand.NewPCG(3, 4)), map[bool]int{}
	for range 1500 {
		re, err := regexp.Compile(randomOf(rnd, 1, "(?m)", "(?im)", "(?is)") + randomOf(rnd, 1+rnd.IntN(6),
			"a", "ab", "ks", "K", "é", "図", ".", `\b`, `\B`, "^", "$", `\A`, `\z`, `\n`, `\d`, `[^a]`, `\pL`, "\uFFFD",
			"*", "+", "?", "{2}", "{0,2}", "|", "(ab|ba)", "(", ")", " "))
		if err != nil {
			continue
		}
		m := machineOf(t, re)
		for range 20 {
			text := randomOf(rnd, rnd.IntN(12), "a", "b", "ab", "AB", "k", "s", "\u212A", "\u017F", "é", "É", "図", "1", " ", "\n", "\xff")
			want := re.MatchString(text)
			if got := m.firstEnd(t.Context(), text) >= 0; got != want {
				t.Fatalf("%s on %q: got %v", re, text, got)
			}
			outcomes[want]++
		}
	}
	if outcomes[true] < 2000 || outcomes[false] < 2000 {
		t.Errorf("the cases are lopsided: %v", outcomes)
	}
}

func TestMachineWithTooManyStatesStaysRightBoundedAndCancellable(t *testing.T) {
	m := machineOf(t, regexp.MustCompile(`a[ab]{14}c`))
	text := randomOf(rand.New(rand.NewPCG(5, 6)), 8000, "a", "b") + "a" + strings.Repeat("b", 14) + "c"
	if end := m.firstEnd(t.Context(), text); end != len(text) || len(m.states) > 2048 || m.built < 4096 {
		t.Errorf("ends at %d of %d, keeping %d states after %d transitions", end, len(text), len(m.states), m.built)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if end := m.firstEnd(ctx, text); end != -1 {
		t.Errorf("a cancelled run went on to %d", end)
	}
}

func distance(a, b []rune) int {
	if len(a) == 0 || len(b) == 0 {
		return len(a) + len(b)
	}
	if a[0] == b[0] {
		return distance(a[1:], b[1:])
	}
	d := min(distance(a[1:], b), distance(a, b[1:]), distance(a[1:], b[1:]))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		d = min(d, distance(a[2:], b[2:]))
	}
	return d + 1
}

func TestNearnessAcceptsExactlyTheWordsWithinItsEdits(t *testing.T) {
	rnd, letters := rand.New(rand.NewPCG(7, 8)), []string{"a", "b", "s", "ж", "з", "ह", "𐐨"}
	for range 300 {
		word, edits := randomOf(rnd, 1+rnd.IntN(5), letters...), 1+rnd.IntN(2)
		a := newNearness(word, edits)
		for range 50 {
			other, state := randomOf(rnd, 1+rnd.IntN(5), letters...), a.Start()
			for _, b := range []byte(wordTerm(other)) {
				state = a.Accept(state, b)
			}
			if d := distance([]rune(word), []rune(other)); a.IsMatch(state) != (d <= edits) {
				t.Fatalf("%s~%d and %s, at distance %d: got %v", word, edits, other, d, a.IsMatch(state))
			}
		}
	}
}

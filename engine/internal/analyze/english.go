package analyze

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// IsEnglish reports whether a folded word could have English forms.
func IsEnglish(word string) bool {
	for i := range len(word) {
		if word[i]-'a' >= 26 {
			return false
		}
	}
	return word != ""
}

// Stem returns what the English forms of a folded word have in common.
// The word always starts with the Root of its stem.
func Stem(word string) string {
	// No suffix that Snowball removes ends in these letters.
	if len(word) < 3 || !IsEnglish(word) || strings.IndexByte("abfhjkopquvwxz", word[len(word)-1]) >= 0 {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	if stem := env.Current(); strings.HasPrefix(word, Root(stem)) {
		return stem
	}
	return word
}

// Root returns the start that all words with this stem share. Snowball may
// write a last letter that the word lacks: "hoping" gives "hope".
func Root(stem string) string {
	if n := len(stem) - 1; n >= 2 && strings.IndexByte("eily", stem[n]) >= 0 {
		return stem[:n]
	}
	return stem
}

// IsFunctionWord reports whether a folded word carries a question's grammar
// rather than its subject.
func IsFunctionWord(word string) bool { return functionWords[word] }

var functionWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a an the this that these those some any each every either neither both all another other such no own same
		i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
		she her hers herself it its itself they them their theirs themselves
		someone anyone everyone something anything everything
		what which who whom whose when where why how whether whatever whenever
		am is are was were be been being do does did doing done have has had having
		can cannot could may might must shall should will would ought
		s t d m ll re ve don doesn didn isn aren wasn weren hasn haven hadn couldn shouldn wouldn
		about above across after against along among around as at before behind below between by down during
		for from in into of off on onto out over per since through to toward towards under until up upon via
		with within without
		and but or nor so yet if then than because although though while unless however
		not also just only very too quite rather again ever still even here there now once
		many much more most few less please`) {
		set[word] = true
	}
	return set
}()

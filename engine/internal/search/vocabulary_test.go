package search

import (
	"fmt"
	"slices"
	"testing"
)

func TestAVocabularyThatIsThinnedStillGivesEachWordOnce(t *testing.T) {
	b := &builder{vocabulary: newVocabulary()}
	for i := range maxVocabulary * 3 / 5 {
		b.terms = b.terms[:0]
		b.vocabulary.nextDocument()
		// The long words differ only past what a known word holds of them.
		short, long := fmt.Sprint("w", i), fmt.Sprint("abcdefghijkl", i)
		b.addText(fmt.Sprint("walked ", short, " ", long, " walked ", short, " ", long), 0, nil)
		var got []string
		for _, term := range b.terms {
			got = append(got, fmt.Sprint(term.Text, " ", term.Freq&countMask))
		}
		if want := []string{"walk" + rootMark + "ed 2", short + " 2", long + " 2"}; !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	if n := len(b.vocabulary.words); n > maxVocabulary+2 {
		t.Errorf("%d words are held", n)
	}
}

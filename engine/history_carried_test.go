package engine

import (
	"crypto/sha256"
	"errors"
	"testing"

	"github.com/syncd/syncd/engine/internal/history"
)

// eachCarryingOff runs a test on vaults where Untitled.md held the password and was
// deleted, and another note then had that path on its way to Recipe.md.
func eachCarryingOff(t *testing.T, test func(*testing.T, *testVault)) {
	for name, arrive := range map[string]func(*testVault){
		"made there": func(v *testVault) { v.do(owner, put("Untitled.md", "so")) },
		"moved there": func(v *testVault) {
			v.do(owner, put("Other.md", "so"))
			v.do(owner, Move{From: "Other.md", To: "Untitled.md"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, nil)
			v.do(owner, put("Untitled.md", "first"))
			v.do(owner, Accept{Proposal: v.propose(put("Untitled.md", password))})
			v.do(owner, Delete{ID: "Untitled.md"})
			arrive(v)
			v.do(owner, Move{From: "Untitled.md", To: "Recipe.md"})
			v.do(owner, put("Recipe.md", "soup"))
			test(t, v)
			v.agree()
		})
	}
}

func (v *testVault) wantNoHistory(c Caller, id string) {
	v.t.Helper()
	_, err := v.History(v.t.Context(), c, HistoryRequest{ID: id})
	wantCode(v.t, err, CodeNotFound)
}

func (v *testVault) wantPasswordErased() {
	v.t.Helper()
	wantStrings(v.t, v.stateHolding(password))
	if _, err := v.history.ReadVersion(sha256.Sum256([]byte(password))); !errors.Is(err, history.ErrGone) {
		v.t.Errorf("the password is still in history: %v", err)
	}
}

func TestADeletedNoteIsRestoredAfterAnotherHasLeftItsPath(t *testing.T) {
	eachCarryingOff(t, func(t *testing.T, v *testVault) {
		v.do(owner, put("Untitled.md", "a third"))
		v.do(owner, Move{From: "Untitled.md", To: "Third.md"})
		wantStrings(t, v.versions("Third.md"), "a third")
		wantStrings(t, v.versions("Untitled.md"), password, "first")
		list, err := v.History(t.Context(), owner, HistoryRequest{ID: "Untitled.md"})
		if v.must(err); !list.Deleted {
			t.Errorf("it is not listed as deleted: %+v", list)
		}
		v.do(owner, Restore{Path: "Untitled.md"})
		v.holds(map[string]string{"Untitled.md": password, "Recipe.md": "soup", "Third.md": "a third"})
	})
}

func TestACarriedOffPastIsForgottenByItsOwnPath(t *testing.T) {
	eachCarryingOff(t, func(t *testing.T, v *testVault) {
		pending := v.propose(put("Recipe.md", "stew"))
		forgotten, err := v.Forget(t.Context(), owner, "Untitled.md")
		if v.must(err); forgotten.Versions != 2 {
			t.Errorf("%d versions went, want 2", forgotten.Versions)
		}
		v.wantPasswordErased()
		v.wantNoHistory(owner, "Untitled.md")
		v.do(owner, Accept{Proposal: pending})
		wantStrings(t, v.versions("Recipe.md"), "stew", "soup", "so")
	})
}

func TestACarriedOffPastIsForgottenWithTheNoteThatListsIt(t *testing.T) {
	eachCarryingOff(t, func(t *testing.T, v *testVault) {
		wantStrings(t, v.versions("Recipe.md"), "soup", "so", password, "first")
		v.forget("Recipe.md")
		v.wantPasswordErased()
		v.do(owner, put("Keys.md", password)) // the same bytes do not bring that past back
		v.wantNoHistory(owner, "Untitled.md")
	})
}

func TestAPastThatIsCarriedOffOutOfScopeIsHidden(t *testing.T) {
	eachCarryingOff(t, func(t *testing.T, v *testVault) {
		bot := Caller{Name: "bot", Deny: []string{"private"}}
		v.must(failure(v.History(t.Context(), bot, HistoryRequest{ID: "Untitled.md"})))
		v.do(owner, Move{From: "Recipe.md", To: "private/Recipe.md"})
		v.wantNoHistory(bot, "Untitled.md")
	})
}

func TestANoteThatCameBackUnchangedIsNotCarriedOff(t *testing.T) {
	v := newVault(t, nil)
	v.do(owner, put("a.md", "text"))
	v.do(owner, Delete{ID: "a.md"})
	v.do(owner, Restore{Path: "a.md"})
	v.do(owner, Move{From: "a.md", To: "b.md"})
	v.wantNoHistory(owner, "a.md")
}

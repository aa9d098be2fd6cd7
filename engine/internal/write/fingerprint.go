package write

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/syncd/syncd/engine/internal/fault"
)

// fingerprint stands for all that the plan would do: each step with the bytes before
// and after it, and what it would leave alone. It is a dry run's "plan". Nothing is
// stored, so it is good for as long as it is true.
func (p *plan) fingerprint() string {
	sum := hmac.New(sha256.New, []byte(p.history.Epoch())) // or it would confirm a guess at a hidden note's text
	for _, s := range p.steps {
		if s.idle() {
			continue
		}
		fmt.Fprintf(sum, "%q %q\n", s.from, s.path)
		for _, f := range append([]*file{s.old, s.next}, s.carried...) {
			if f != nil {
				fmt.Fprintf(sum, "%q %x\n", f.path, f.hash)
			}
		}
	}
	for _, r := range p.planned {
		fmt.Fprintf(sum, "%s %q %q\n", r.Action, r.From, r.Path)
		for _, skipped := range r.Skipped {
			fmt.Fprintf(sum, "%q %d\n", skipped.Path, skipped.Revision)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// checkPlan refuses a call that would not do what its dry run showed.
func (p *plan) checkPlan() error {
	if p.opts.Plan == "" || p.opts.Plan == p.fingerprint() {
		return nil
	}
	return errPlanChanged("it would now do something else")
}

func errPlanChanged(why string) *fault.Error {
	return fault.Errorf(fault.CodePlanChanged, "the write is no longer what its dry run showed, and nothing was written; make another dry run, and send that plan (%s)", why)
}

// unlikePlan rewords a refusal that the files' new state is the cause of. The dry
// run that gave the plan was not refused, so that too is a change of plan.
func (cl *call) unlikePlan(err error) error {
	refusal, ok := errors.AsType[*fault.Error](fault.From(err))
	if cl.opts.Plan == "" || !ok || startsAgain(err) {
		return err
	}
	switch refusal.Code {
	case fault.CodeNotFound, fault.CodeNoteExists, fault.CodeAmbiguous, fault.CodeMergeConflict, fault.CodeHashMismatch, fault.CodeSectionNotFound,
		fault.CodeAmbiguousSection, fault.CodeMatchCount, fault.CodeBadFrontmatter, fault.CodeInvalidPath, fault.CodeInvalidRequest:
		return fault.At(refusal.Path, errPlanChanged(refusal.Detail))
	}
	return err
}

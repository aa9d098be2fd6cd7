package reserve

import (
	"cmp"
	"fmt"

	"github.com/syncd/syncd/engine"
)

const kindRejectedProposal = "rejected_proposal"

// Rejected implements [engine.RejectionListener].
func (e enforcer) Rejected(p engine.Proposal) {
	m := Message{
		Kind: kindRejectedProposal, From: p.DecidedBy, Proposal: p.ID,
		Subject: fmt.Sprintf("Your proposal %d was rejected, and no file was changed", p.ID), Body: cmp.Or(p.Reason, "No reason was given."),
	}
	if len(p.Paths) > 0 {
		m.Path = p.Paths[0]
	}
	e.tell(p.By, m)
}

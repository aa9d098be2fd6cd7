package mcpserver

import (
	"fmt"

	"github.com/syncd/syncd/engine"
)

// proposedNotice is worded for a model, which would otherwise report the work as done,
// or read the note, miss its edit and make it again.
const proposedNotice = "NOTHING HAS CHANGED YET. This token only proposes: the write is stored as proposal %d, and waits for the vault's owner to accept or reject it. " +
	"Do not say that it is done, and do not send it again. Reads and searches still show the notes without it, but your later edits build on it. " +
	"If it is rejected, fetch_inbox gives the reason."

// asProposed rewords any tool's reply to a write that was only stored.
func (r reply) asProposed(result engine.Result) reply {
	notice := fmt.Sprintf(proposedNotice, result.Proposal)
	diff := shownDiff(result.Diff)
	data := membersOf(r.data)
	data.set("action", result.Action)
	data.set("proposal", result.Proposal)
	data.set("changed", false)
	data.set("diff", diff)
	data.addNotice(notice)
	r.exact, r.data, r.text = nil, data, notice+"\n"+effectsOf(result).lines()+diff
	return r
}

package fault

// CodeAlreadyDecided refuses to accept or reject a proposal a second time.
//
//syncd:public
const CodeAlreadyDecided Code = "already_decided"

// NoProposal is the error for a proposal that is not there, or that the caller may not know of.
func NoProposal(id uint64) *Error {
	return Errorf(CodeNotFound, "there is no proposal %d; list the proposals to find it", id)
}

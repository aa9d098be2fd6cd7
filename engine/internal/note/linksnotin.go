package note

import "slices"

// LinksNotIn returns the links whose target and anchor none of the others has.
func LinksNotIn(links, others []Link) []Link {
	spelled := map[[2]string]bool{}
	for _, l := range others {
		spelled[[2]string{l.Target, l.Anchor}] = true
	}
	return slices.DeleteFunc(slices.Clone(links), func(l Link) bool { return spelled[[2]string{l.Target, l.Anchor}] })
}

//go:build unix

package vault

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// listed reports whether base, which exists, is spelled so in the folder's
// listing. It reads the listing only if another spelling might lead there too.
func (h handle) listed(base string) bool {
	if utf8.RuneCountInString(base) == len(base) {
		other := strings.ToUpper(base)
		if other == base {
			other = strings.ToLower(base)
		}
		if _, err := h.lstat(other); other == base || isMissing(err) {
			return true
		}
	}
	names, err := h.names()
	return err != nil || slices.Contains(names, base)
}

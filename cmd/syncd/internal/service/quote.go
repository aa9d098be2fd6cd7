package service

import (
	"regexp"
	"strings"
	"sync"
)

var plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w+=:./-]+$`) })

// WindowsWord quotes a word for cmd.exe and PowerShell alike. One that either would
// expand in double quotes is quoted for PowerShell alone.
func WindowsWord(word string) string {
	switch {
	case plainWord().MatchString(word):
		return word
	case strings.ContainsAny(word, "$`%\"“”„"): // PowerShell takes curly quotes for straight ones
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
	case strings.HasSuffix(word, `\`): // it would escape the closing quote, and the path means the same with a dot
		word += "."
	}
	return `"` + word + `"`
}

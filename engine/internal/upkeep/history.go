package upkeep

import (
	"fmt"
	"slices"
)

// historyWarnings lists what the owner should know of history, although it works.
func (k *Upkeep) historyWarnings() []string {
	warnings := []string{k.history.Notice, k.history.CopyWarning(k.env.Now()), k.sizeWarning()}
	return slices.DeleteFunc(warnings, func(w string) bool { return w == "" })
}

// sizeWarning says that history is over its limit, or is "".
func (k *Upkeep) sizeWarning() string {
	size, limit := k.history.Bytes(), k.config.Retention.MaxBytes
	if size <= limit {
		return ""
	}
	return fmt.Sprintf("history takes %s, over its limit of %s. What a write through syncd replaced is kept for 30 days whatever the limit; "+
		"raise max_size under [history] in the config file, or drop a large file's past with `syncd history --forget`", sizeText(size), sizeText(limit))
}

func sizeText(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d bytes", bytes)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

//go:build linux && !torture

package torture

const long = false

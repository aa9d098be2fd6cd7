//go:build linux && torture

package torture

const long = true

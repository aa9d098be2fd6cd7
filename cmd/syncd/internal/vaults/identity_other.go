//go:build !linux && !darwin && !windows

package vaults

// identify cannot tell on this system, so a renamed vault gets a warning and not its history.
func identify(string) identity { return identity{} }

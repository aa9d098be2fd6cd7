//go:build !linux

package kv

// releaseMapped does nothing. The memory that macOS and Windows show for a process
// leaves out the unchanged pages of its mapped files.
func releaseMapped(string, map[string]bool) error { return nil }

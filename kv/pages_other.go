//go:build !linux

package kv

// Only Linux has its pages released. The memory that Activity Monitor and Task
// Manager show for a process leaves out the unchanged pages of its mapped files.

func releasableTables(string) map[uint64]bool { return nil }
func releaseTables(string, map[uint64]bool)   {}

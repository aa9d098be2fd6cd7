//go:build !linux

package history

// ReleasePages does nothing here. The memory that Activity Monitor and Task Manager
// show for a process leaves out the unchanged pages of its mapped files.
func (*Store) ReleasePages() {}

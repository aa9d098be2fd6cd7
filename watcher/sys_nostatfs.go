//go:build unix && !linux && !darwin && !freebsd

package watcher

// inspect takes every file system for local; a network mount needs Options.Poll.
func inspect(string) fileSystem { return fileSystem{} }

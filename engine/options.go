package engine

import (
	"log/slog"
	"time"
)

// Options say which vault to open, and how. Only Dir and StateDir are needed.
type Options struct {
	Dir      string // the vault
	StateDir string // this vault's own folder of state, outside the vault
	Name     string // the folder's name by default
	ReadOnly bool   // refuse every write

	// Poll looks for changes on a timer instead of asking the system for events.
	Poll bool
	// NoWatch notices outside changes only at Open, on Sync and when a file is
	// read or written. It suits a program that runs one command and exits.
	NoWatch bool

	// These hold where the vault's .obsidian folder has no such settings.
	Daily     DailySettings
	Templates TemplateSettings

	Retention    Retention
	Embedding    Embedding
	Reservations Reservations // nil reserves nothing
	Log          *slog.Logger // nil logs nothing

	// Observe, if set, is told how long things took: "write", "search", and
	// "save" for the time from an outside change's event until it is searchable.
	Observe func(what string, took time.Duration)

	// Intercept, if set, lets a test hold the engine at a point, or fail there:
	// "parse" before a file that was read is parsed; "rules" once the ignore file is
	// seen to have lost a rule; "view" once a query has its view; "keep" and "rename"
	// before a write saves the old bytes and changes the vault; "log", "store" and
	// "index" before the change log, Badger and Bluge are updated.
	//
	// Deprecated: It is a hook for syncd's own tests, and gets no more points.
	Intercept func(point string) error
}

// Retention bounds history. Whatever it says, a version that a write through
// the engine replaced or deleted is kept for 30 days.
type Retention struct {
	MaxAge   time.Duration // 0 is 90 days
	MaxBytes int64         // compressed; 0 is 1 GiB
}

// Reservations is what the engine needs to know of leases on paths. Its methods
// are called while writes wait, so they must be quick and not call the engine.
type Reservations interface {
	// Check returns an [*Error] with [CodeReserved] if an agent other than
	// this one holds path exclusively.
	Check(agent, path string) error
	// Changed reports a change to path. by is [ByDisk] for an outside change.
	Changed(by, path string)
	// Problems lists the outside edits of paths that are still reserved.
	Problems() []Problem
}

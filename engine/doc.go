// Package engine keeps one folder of Markdown notes searchable and safe to edit
// while other programs edit it too. It is the API behind syncd's HTTP, MCP and
// command-line front ends.
//
// It guarantees that:
//
//   - the files are the truth, and reading never changes one;
//   - a write is whole and durable when it returns, and the bytes that it
//     replaced are in history first;
//   - each reply comes from one revision, and a write's next query sees it
//     unless the write said that it was not indexed;
//   - a [Caller] learns nothing of paths outside its scope.
//
// Every method is safe for concurrent use. Failures are of type [*Error], but
// for the error of a context that ended. Replies marshal to the JSON of the
// HTTP API.
package engine

//go:generate go run ./internal/publish

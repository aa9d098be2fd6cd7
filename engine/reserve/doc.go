// Package reserve keeps leases on paths, so that agents stay out of each
// other's way.
//
// It guarantees:
//
//   - No two agents hold overlapping leases unless both leases are shared.
//   - A call that returns nil is durable, and one that fails has changed nothing.
//   - A caller neither reserves nor learns of paths outside its scope.
//
// A [Book] holds the leases of every project in one bbolt file. Each change is
// then committed to the project's Git archive; a commit that fails loses no
// lease, and is made later.
//
// To have a vault's writes obey the leases, give [Book.ForVault]'s result to
// [engine.Open] as Options.Reservations. An agent then calls [Book.Register]
// once, [Book.Reserve] before it works, and [Book.Release] after. Meanwhile
// another's write to a path that it holds exclusively fails with
// [engine.CodeReserved]. An editor cannot be stopped, so its save is reported
// in the holder's [Book.Inbox]. So is a save that overwrites an agent's edit,
// whether or not the agent holds a lease or has registered.
//
// A refusal is an [*engine.Error]. Only one process at a time can have a book open.
package reserve

// Package vault is the only code that touches a vault's files. It guarantees:
//
//   - Confinement. No path leads outside the vault, no symlink is followed or
//     replaced, and no pipe or device is opened.
//   - Whole, durable writes. A reader sees the old file or the new one, and a
//     write that returned nil survives a power cut. After an error the target
//     is as it was, unless the error is [ErrUnsynced].
//   - No lost saves. A file that a program is writing is neither replaced nor
//     removed ([ErrBusy]). Bytes that an editor saves during a write stay in place
//     or go to [Keep], and those that reach a file after it has lost its name come
//     out of [Displaced]. Where the system can neither exchange two names nor
//     lease the file (inplace_linux.go), a new file that takes the name between
//     the last check and the rename is the exception.
//   - Missing is not empty. While the root is gone or is another folder, nothing
//     is written, and the error is [ErrUnavailable], never fs.ErrNotExist.
//
// Only displaced files stay open between calls, and only for a time, so an idle
// vault's volume can be unmounted.
//
// Paths are relative, with "/", and the root is "". All methods are safe for
// concurrent use; the caller serialises its own writes to one path.
package vault

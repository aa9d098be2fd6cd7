package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableStyles asks the console to obey escape sequences, which it does not by default.
func enableStyles(file *os.File) bool {
	console := windows.Handle(file.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

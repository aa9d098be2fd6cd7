//go:build !windows

package terminal

import "os"

func enableStyles(*os.File) bool { return true }

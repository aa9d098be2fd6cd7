//go:build !windows

package service

import "syscall"

func windowless() *syscall.SysProcAttr { return nil }

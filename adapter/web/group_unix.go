//go:build unix

package web

import "syscall"

func leaveGroup(attr *syscall.SysProcAttr) { attr.Setpgid = true }

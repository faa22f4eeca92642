//go:build !linux

package chrome

func systemFlags() []string { return nil }

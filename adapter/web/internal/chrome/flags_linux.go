package chrome

import "golang.org/x/sys/unix"

// systemFlags make a browser start and load sooner on Linux.
func systemFlags() []string {
	// The network code has no sandbox of its own here, so it need not cost a process.
	flags := []string{"--enable-features=NetworkServiceInProcess2"}
	if !hasSharedMemory() {
		flags = append(flags, "--disable-dev-shm-usage")
	}
	return flags
}

// hasSharedMemory reports whether /dev/shm has room for browsers. A container's
// is often 64 MB, and a browser that fills it crashes.
func hasSharedMemory() bool {
	var shm unix.Statfs_t
	return unix.Statfs("/dev/shm", &shm) == nil && float64(shm.Bavail)*float64(shm.Bsize) >= 4<<30 && unix.Access("/dev/shm", unix.W_OK) == nil
}

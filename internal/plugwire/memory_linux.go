package plugwire

import (
	"os"

	"golang.org/x/sys/unix"
)

// sharedFile is memory that no path leads to. It does not count against /dev/shm, which is small in a container.
func sharedFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("weft-plugin", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "shared memory"), nil
}

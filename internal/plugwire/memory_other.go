//go:build !linux

package plugwire

import "os"

// sharedFile is a file that no path leads to.
func sharedFile() (*os.File, error) {
	file, err := os.CreateTemp("", "weft-plugin-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

package transfer

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/weftdb/weft/internal/files"
)

const exportBuffer = 256 << 10

// Write makes a file, local or on S3. It replaces a file only when the new one is whole, since the query may fail, or be reading the old one.
func Write(ctx context.Context, target string, write func(io.Writer) error) error {
	if files.IsRemote(target) {
		return upload(ctx, target, write)
	}
	path, flags, mode := filepath.Join(filepath.Dir(target), ".weft-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, os.FileMode(0o666)
	if old, err := os.Stat(target); err == nil && !old.Mode().IsRegular() {
		path, flags = target, os.O_WRONLY
	} else if err == nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(path, flags, mode)
	if failed := (*os.PathError)(nil); errors.As(err, &failed) {
		failed.Path = target
		return err
	}
	buffered := bufio.NewWriterSize(file, exportBuffer)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if path == target {
		return err
	}
	if err == nil {
		err = os.Rename(path, target)
	}
	if err != nil {
		_ = os.Remove(path) // The first error is the one to report.
	}
	return err
}

package transfer

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/parallel"
)

// uploadsAtOnce bounds the memory of an export of many files.
const uploadsAtOnce = 4

var (
	// folderOptions can make DuckDB write a folder of files.
	folderOptions = []string{"partition_by", "per_thread_output", "file_size_bytes", "row_groups_per_file"}
	// stagedOptions can make it rename its file, ask for its size or leave it unwritten, none of which a pipe shows.
	stagedOptions = []string{"use_tmp_file", "write_empty_file", "return_stats", "return_files"}
)

var compressedName = regexp.MustCompile(`(?i)\.(gz|zst)$`)

// Uncompressed is a file's name less any ending that has DuckDB compress it.
func Uncompressed(file string) string { return compressedName.ReplaceAllString(file, "") }

// upload makes an object, which appears only if write succeeds.
func upload(ctx context.Context, url string, write func(io.Writer) error) error {
	if _, key, _ := files.Split(url); key == "" || strings.HasSuffix(key, "/") {
		return errs.New(errs.WrongObjectType, "cannot write %q: it names a folder", url).WithHint("Add the name of a file.")
	}
	object, err := files.Create(ctx, url)
	if err != nil {
		return err
	}
	defer object.Abort()
	if err := write(object); err != nil {
		return err
	}
	return object.Commit()
}

// Export runs a COPY TO of DuckDB's, which has a format and the options named.
func Export(ctx context.Context, scratch, target, format string, options []string, run func(ctx context.Context, path string) (int64, error)) (count int64, err error) {
	if !files.IsRemote(target) {
		return run(ctx, target)
	}
	hasAny := func(names []string) bool {
		return slices.ContainsFunc(options, func(option string) bool { return slices.Contains(names, option) })
	}
	path := standInFor(scratch, target)
	defer os.RemoveAll(path)
	write := func(ctx context.Context) (err error) {
		count, err = run(ctx, path)
		return errs.Naming(target, path, err)
	}
	switch {
	case hasAny(folderOptions):
		err = exportFolder(ctx, strings.TrimSuffix(target, "/"), path, write)
	// DuckDB does not compress a file that is a pipe. Parquet's compression is within the file.
	case hasAny(stagedOptions), Uncompressed(target) != target, format != "parquet" && slices.Contains(options, "compression"):
		if err = write(ctx); err == nil {
			_, err = uploadAll(ctx, target, path)
		}
	default:
		err = upload(ctx, target, func(object io.Writer) error { return throughPipe(ctx, path, object, write) })
	}
	return count, err
}

// throughPipe streams what write puts at a path, so that an export needs no room on disk.
func throughPipe(statement context.Context, path string, to io.Writer, write func(context.Context) error) error {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return files.LocalError("create", path, err)
	}
	// While this end is open, the other opens at once and does not run dry before DuckDB has started.
	holder, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer holder.Close()
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(statement)
	defer stop(nil)
	sent := make(chan error, 1)
	go func() {
		defer from.Close()
		_, err := io.Copy(to, from)
		if err != nil {
			stop(err)
		}
		sent <- err
		// DuckDB must be able to go on writing until it notices.
		_, _ = io.Copy(io.Discard, from)
	}()
	err = write(ctx)
	_ = holder.Close()
	if sendErr := <-sent; sendErr != nil && statement.Err() == nil {
		return sendErr
	} else if err == nil {
		return sendErr
	}
	return err
}

// exportFolder leaves it to DuckDB what becomes of the objects that are there: a file stands in for them, at which it stops
// unless an option says otherwise, and which it removes under OVERWRITE. They go only once the new ones are all there.
func exportFolder(ctx context.Context, url, path string, write func(context.Context) error) error {
	listed, err := files.List(ctx, url+"/")
	if err != nil {
		return err
	}
	old, marker := map[string]bool{}, filepath.Join(path, filepath.Base(path))
	for _, file := range listed {
		old[file.Path] = strings.HasPrefix(file.Path, url+"/")
	}
	maps.DeleteFunc(old, func(_ string, below bool) bool { return !below })
	if len(old) > 0 {
		if err := errors.Join(os.Mkdir(path, 0o700), os.WriteFile(marker, nil, 0o600)); err != nil {
			return err
		}
	}
	if err := write(ctx); err != nil {
		return err
	}
	overwrite := errors.Is(os.Remove(marker), fs.ErrNotExist)
	begun, err := uploadAll(ctx, url, path)
	if err != nil {
		// The first error is the one to report.
		_ = files.Delete(context.WithoutCancel(ctx), slices.DeleteFunc(begun, func(url string) bool { return url == "" || old[url] })...)
		return err
	}
	if !overwrite {
		return nil
	}
	for _, url := range begun {
		delete(old, url)
	}
	return files.Delete(context.WithoutCancel(ctx), slices.Collect(maps.Keys(old))...)
}

// uploadAll sends the file at a path, or those below it. It returns the URL of each that may have arrived, and "" for the others.
func uploadAll(ctx context.Context, url, root string) ([]string, error) {
	var paths []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	begun := make([]string, len(paths))
	// One upload's failure does not cut the others off, since a request that is cut off may land after the clean-up.
	return begun, parallel.Each(ctx, uploadsAtOnce, len(paths), func(_ context.Context, _, i int) error {
		file, err := os.Open(paths[i])
		if err != nil {
			return err
		}
		defer file.Close()
		begun[i] = url + strings.TrimPrefix(paths[i], root)
		return upload(ctx, begun[i], func(object io.Writer) error {
			_, err := io.Copy(object, file)
			return err
		})
	})
}

package main

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// entry is a file of the archive: the one at path if that is set, or else text.
type entry struct{ name, path, text string }

// writeArchive writes NAME.tar.gz, which unpacks into the folder NAME, and a checksum file that sha256sum reads.
// The same entries give the same bytes, whoever packs them and when.
func writeArchive(dir, name string, modified time.Time, entries []entry) (path string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	path = filepath.Join(dir, name+".tar.gz")
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	if err := cmp.Or(pack(io.MultiWriter(file, sum), name, modified, entries), file.Close()); err != nil {
		_ = os.Remove(path)
		return "", err
	}
	return path, os.WriteFile(path+".sha256", fmt.Appendf(nil, "%x  %s\n", sum.Sum(nil), filepath.Base(path)), 0o666)
}

func pack(w io.Writer, folder string, modified time.Time, entries []entry) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		data, mode, err := e.read()
		if err != nil {
			return err
		}
		if err := archive.WriteHeader(&tar.Header{Name: folder + "/" + e.name, Size: int64(len(data)), Mode: mode, ModTime: modified}); err != nil {
			return err
		}
		if _, err := archive.Write(data); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressed.Close())
}

func (e entry) read() (data []byte, mode int64, err error) {
	mode = 0o644
	if e.path == "" {
		return []byte(e.text), mode, nil
	}
	if info, err := os.Stat(e.path); err == nil && info.Mode()&0o100 != 0 {
		mode = 0o755
	}
	data, err = os.ReadFile(e.path)
	return data, mode, err
}

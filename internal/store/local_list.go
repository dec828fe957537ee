package store

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/files"
)

func byKey(a, b Object) int { return strings.Compare(a.Key, b.Key) }

func (s *local) List(ctx context.Context, folder string) (objects []Object, err error) {
	err = s.walk(ctx, folder, isVisible, func(o Object) { objects = append(objects, o) })
	if err != nil {
		return nil, err
	}
	slices.SortFunc(objects, byKey)
	return objects, nil
}

func (s *local) ListUnfinished(ctx context.Context, folder string) (found []Unfinished, err error) {
	isUnfinished := func(name string) bool { return strings.HasPrefix(name, unfinishedPrefix) }
	err = s.walk(ctx, folder, isUnfinished, func(o Object) {
		found = append(found, Unfinished{o, func(context.Context) error { return remove(s.Locate(o.Key)) }})
	})
	return found, err
}

func (s *local) ListFolders(ctx context.Context, folder string) (keys []string, err error) {
	err = s.eachEntry(ctx, folder, func(string) bool { return false }, func(key string, info fs.FileInfo) error {
		if info.IsDir() && isVisible(info.Name()) {
			keys = append(keys, key)
		}
		return nil
	})
	return keys, err
}

func isVisible(name string) bool { return checkKey(name) == nil }

// walk finds the files below a folder whose names are wanted.
func (s *local) walk(ctx context.Context, folder string, wanted func(name string) bool, found func(Object)) error {
	return s.eachEntry(ctx, folder, wanted, func(key string, info fs.FileInfo) error {
		switch {
		case info.IsDir() && isVisible(info.Name()):
			return s.walk(ctx, key, wanted, found)
		case !info.IsDir() && wanted(info.Name()):
			found(Object{Key: key, Size: info.Size(), Modified: info.ModTime()})
		}
		return nil
	})
}

// eachEntry follows links. It passes over the plain files that are not wanted, and whatever is deleted meanwhile.
func (s *local) eachEntry(ctx context.Context, folder string, wanted func(name string) bool, visit func(key string, info fs.FileInfo) error) error {
	if err := checkFolder(folder); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(s.Locate(folder))
	if err != nil && !files.IsAbsent(err) {
		return files.LocalError("list", s.Locate(folder), err)
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() && !wanted(entry.Name()) {
			continue
		}
		key := path.Join(folder, entry.Name())
		info, err := os.Stat(s.Locate(key))
		if files.IsAbsent(err) {
			continue
		}
		if err != nil {
			return files.LocalError("list", s.Locate(key), err)
		}
		if err := visit(key, info); err != nil {
			return err
		}
	}
	return nil
}

package store

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// remote keeps each object on S3, at its key below a prefix.
type remote struct {
	// root is a URL with no slash at its end.
	root    string
	tempDir string

	mutex sync.Mutex
	id    string
	// conditional is whether the store has been seen to refuse a second write of one key.
	conditional bool
}

func openRemote(ctx context.Context, url, tempDir string) (Store, error) {
	root := strings.TrimRight(url, "/")
	_, prefix, err := files.Split(root)
	if err != nil {
		return nil, err
	}
	if prefix != "" && (!fs.ValidPath(prefix) || prefix == ".") {
		return nil, errs.New(errs.InvalidParameter, "could not open the store %q: a part of its path is empty, . or ..", url)
	}
	s := &remote{root: root, tempDir: tempDir}
	err = s.checkConditions(ctx)
	if errors.Is(err, fs.ErrPermission) {
		// Credentials that may only read are enough for queries. A write checks again.
		if _, err = s.marker(ctx).read(); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	if err != nil {
		failure := errs.From(err)
		failure.Message = "could not open the store: " + failure.Message
		return nil, failure
	}
	return s, nil
}

func (s *remote) Locate(key string) string {
	if key == "" {
		return s.root
	}
	return s.root + "/" + key
}

func (s *remote) Get(ctx context.Context, key string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	return files.Get(ctx, s.Locate(key))
}

func (s *remote) ReadAt(ctx context.Context, key string, into []byte, offset int64) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return files.ReadAt(ctx, files.File{Path: s.Locate(key)}, into, offset)
}

func (s *remote) Size(ctx context.Context, key string) (int64, error) {
	if err := checkKey(key); err != nil {
		return 0, err
	}
	file, err := files.Stat(ctx, s.Locate(key))
	return file.Size, err
}

func (s *remote) keyOf(url string) string { return strings.TrimPrefix(url, s.root+"/") }

func (s *remote) List(ctx context.Context, folder string) (objects []Object, err error) {
	if err := checkFolder(folder); err != nil {
		return nil, err
	}
	found, err := files.ListDated(ctx, s.Locate(folder)+"/")
	for _, file := range found {
		if key := s.keyOf(file.Path); checkKey(key) == nil {
			objects = append(objects, Object{Key: key, Size: file.Size, Modified: file.Modified})
		}
	}
	slices.SortFunc(objects, byKey)
	return slices.CompactFunc(objects, func(a, b Object) bool { return a.Key == b.Key }), err
}

func (s *remote) ListFolders(ctx context.Context, folder string) (keys []string, err error) {
	if err := checkFolder(folder); err != nil {
		return nil, err
	}
	_, found, err := files.ListLevel(ctx, s.Locate(folder)+"/")
	for _, url := range found {
		if key := strings.TrimSuffix(s.keyOf(url), "/"); checkKey(key) == nil {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys, err
}

func (s *remote) ListUnfinished(ctx context.Context, folder string) (found []Unfinished, err error) {
	if err := checkFolder(folder); err != nil {
		return nil, err
	}
	uploads, err := files.OpenUploads(ctx, s.Locate(folder)+"/")
	for _, upload := range uploads {
		discard := func(ctx context.Context) error { return leaveIfDenied(upload.Abort(ctx)) }
		found = append(found, Unfinished{Object{Key: s.keyOf(upload.URL), Modified: upload.Begun}, discard})
	}
	return found, leaveIfDenied(err)
}

// leaveIfDenied keeps a job from failing for unfinished uploads, which no reader sees.
func leaveIfDenied(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		slog.Warn("unfinished uploads are left to the bucket's lifecycle rule", "error", err)
		return nil
	}
	return err
}

func (s *remote) Delete(ctx context.Context, keys ...string) error {
	urls := make([]string, len(keys))
	for i, key := range keys {
		if err := checkKey(key); err != nil {
			return err
		}
		urls[i] = s.Locate(key)
	}
	return files.Delete(ctx, urls...)
}

func (s *remote) DeleteFolder(ctx context.Context, folder string) error {
	if err := s.DeleteUnfinished(ctx, folder); err != nil {
		return err
	}
	found, err := files.List(ctx, s.Locate(folder)+"/")
	if err != nil {
		return err
	}
	urls := make([]string, len(found))
	for i, file := range found {
		urls[i] = file.Path
	}
	return files.Delete(ctx, urls...)
}

func (s *remote) DeleteUnfinished(ctx context.Context, folder string) error {
	return deleteUnfinished(ctx, s, folder)
}

func (s *remote) Sync(ctx context.Context, _ string) error { return ctx.Err() }

func (s *remote) Now(ctx context.Context) (time.Time, error) { return files.Now(ctx, s.Locate(idKey)) }

func (s *remote) FreeBytes(ctx context.Context) (int64, error) { return math.MaxInt64, ctx.Err() }

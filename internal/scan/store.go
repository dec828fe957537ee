package scan

import (
	"context"

	"github.com/weftdb/weft/internal/fetch"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/store"
)

// Cached returns a store whose ReadAt goes through the cache, if it is on S3.
func (s *Scanner) Cached(from store.Store) store.Store {
	if !files.IsRemote(from.Locate("data")) {
		return from
	}
	return cachedStore{from, s.cache}
}

type cachedStore struct {
	store.Store
	cache *fetch.Cache
}

func (s cachedStore) ReadAt(ctx context.Context, key string, into []byte, offset int64) error {
	wanted := []files.Range{{Offset: offset, Length: int64(len(into))}}
	return s.cache.Input(files.File{Path: s.Locate(key)}).Each(ctx, wanted, func(at int64, data []byte) error {
		copy(into[at-offset:], data)
		return nil
	})
}

// Forget drops what the cache has of an object.
func (s cachedStore) Forget(key string) { s.cache.Forget(files.File{Path: s.Locate(key)}) }

package tree

import (
	"context"
	"math"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/lru"
	"github.com/weftdb/weft/internal/store"
)

// Cache loads pieces of stored files on demand, and keeps the most recently used up to a number
// of bytes. Stored files never change, so nothing in it goes stale. It is safe for concurrent use.
type Cache struct {
	store   store.Store
	remote  bool
	entries *lru.Loader[cacheKey, any]
	drift   *drift
}

// cacheKey names a column of a row group. Negative numbers stand for what else is kept of a file.
type cacheKey struct {
	file          string
	group, column int
}

// With these for a column, the group is an offset.
const pieceColumn, windowColumn = math.MinInt, math.MinInt + 1

// These name the statistics of an absent field, and the rest of its summaries.
const absentColumn, absentEntriesColumn = math.MinInt + 2, math.MinInt + 3

// NewCache returns an empty cache of a store's files.
func NewCache(from store.Store, maxBytes int64) *Cache {
	return &Cache{store: from, remote: maxBytes > 0 && files.IsRemote(from.Locate("data")), entries: lru.NewLoader[cacheKey, any](int(maxBytes))}
}

// Remote reports whether a load takes a round trip, so that it pays to make several at once and to read more than is needed.
func (c *Cache) Remote() bool { return c.remote }

// Locate returns the path at which other readers open a stored file.
func (c *Cache) Locate(ref store.Ref) string { return c.store.Locate(ref.Key) }

// cached returns what load gave for a key. Callers share the value and must not change it.
func cached[T any](ctx context.Context, c *Cache, key cacheKey, load func() (value T, bytes int, err error)) (T, error) {
	value, found := c.entries.Kept(key)
	var err error
	if !found {
		value, err = c.entries.Get(ctx, key, func() (any, int, error) { return load() })
	}
	typed, _ := value.(T)
	return typed, err
}

func (c *Cache) keep(key cacheKey, value any, bytes int) { c.entries.Keep(key, value, bytes) }

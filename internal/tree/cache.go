package tree

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/weftdb/weft/internal/store"
)

// Cache loads pieces of stored files on demand, and keeps the most recently used up to a number
// of bytes. Stored files never change, so nothing in it goes stale. It is safe for concurrent use.
type Cache struct {
	store    store.Store
	maxBytes int64

	mu      sync.Mutex
	bytes   int64
	entries *simplelru.LRU[cacheKey, cacheEntry]
}

type cacheKey struct {
	file          string
	group, column int
}

type cacheEntry struct {
	value any
	bytes int64
}

// NewCache returns an empty cache of a store's files.
func NewCache(from store.Store, maxBytes int64) *Cache {
	c := &Cache{store: from, maxBytes: maxBytes}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ cacheKey, e cacheEntry) { c.bytes -= e.bytes })
	return c
}

// Locate returns the path at which other readers open a stored file.
func (c *Cache) Locate(ref store.Ref) string { return c.store.Locate(ref.Key) }

// cached returns what load gave for a key. Callers share the value and must not change it.
func cached[T any](c *Cache, key cacheKey, load func() (value T, bytes int, err error)) (T, error) {
	const entryBytes = 200
	c.mu.Lock()
	entry, found := c.entries.Get(key)
	c.mu.Unlock()
	if found {
		return entry.value.(T), nil
	}
	value, bytes, err := load()
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, cacheEntry{value, int64(bytes + entryBytes)})
	// The newest entry stays whatever its size, or a reader that walks it would load it for every node.
	for c.bytes += int64(bytes + entryBytes); c.bytes > c.maxBytes && c.entries.Len() > 1; {
		c.entries.RemoveOldest()
	}
	return value, nil
}

package tree

import (
	"github.com/weftdb/weft/internal/store"
)

// pieceKey is apart from the key of any column.
func pieceKey(file string, offset int64) cacheKey { return cacheKey{file, int(offset), pieceColumn} }

// Store is where the cache's files lie.
func (c *Cache) Store() store.Store { return c.store }

// Distrust drops a damaged file from any cache on disk that the store has, so that it is read anew once it is restored.
func (c *Cache) Distrust(ref store.Ref) {
	if cached, ok := c.store.(interface{ Forget(key string) }); ok {
		cached.Forget(ref.Key)
	}
}

// Recall returns what was remembered for the bytes at an offset of a stored file, or nil.
func (c *Cache) Recall(file string, offset int64) any {
	value, _ := c.entries.Kept(pieceKey(file, offset))
	return value
}

// Remember keeps a value that takes some bytes, for Recall. It must not change afterwards.
func (c *Cache) Remember(file string, offset int64, value any, bytes int) {
	c.keep(pieceKey(file, offset), value, bytes)
}

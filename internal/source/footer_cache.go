package source

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// footers serves the whole process. Its keys name one state of a file, so nothing in it goes stale.
var footers = newFooterCache(64 << 20)

// footerCache keeps the most recently used statistics, up to a number of bytes.
type footerCache struct {
	mu              sync.Mutex
	bytes, maxBytes int
	entries         *simplelru.LRU[footerKey, []*summary.Stats]
}

type footerKey struct {
	path, etag, column, typ string
	size                    int64
}

func newFooterCache(maxBytes int) *footerCache {
	c := &footerCache{maxBytes: maxBytes}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(key footerKey, stats []*summary.Stats) { c.bytes -= entryBytes(key, stats) })
	return c
}

func keyOf(file manifest.SourceFile, column types.Column) footerKey {
	return footerKey{file.Path, file.ETag, column.Name, column.Type.String(), file.Size}
}

func entryBytes(key footerKey, stats []*summary.Stats) int {
	bytes := 300 + len(key.path) + 8*len(stats)
	for _, s := range stats {
		if s != nil {
			bytes += 128 + len(s.Min.S) + len(s.Max.S)
		}
	}
	return bytes
}

func (c *footerCache) get(file manifest.SourceFile, column types.Column) []*summary.Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats, _ := c.entries.Get(keyOf(file, column))
	return stats
}

func (c *footerCache) put(file manifest.SourceFile, column types.Column, stats []*summary.Stats) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := keyOf(file, column)
	c.entries.Remove(key)
	c.entries.Add(key, stats)
	for c.bytes += entryBytes(key, stats); c.bytes > c.maxBytes; {
		c.entries.RemoveOldest()
	}
}

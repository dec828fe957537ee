// Package fetch reads ranges of files: near ones in one request, far ones in parallel, and those of S3 through a cache on disk.
package fetch

import (
	"cmp"
	"container/list"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"sort"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/metrics"
)

// mostBytesInFlight bounds the memory of all the requests that are under way.
const mostBytesInFlight = 256 << 20

// Cache keeps what was most recently read, as a file for each request. Nothing in it is ever pinned,
// and no reader waits for room: one that finds its file evicted or damaged asks S3 again. It is safe
// for concurrent use. A nil Cache keeps nothing.
type Cache struct {
	dir      string
	maxBytes int64
	inFlight *semaphore.Weighted

	mu sync.Mutex
	// objects has each one's extents in order. They do not overlap.
	objects map[objectID][]*extent
	// recent has the extents that are on disk, with the least recently used in front.
	recent list.List
	// keptBytes counts those and the ones being written, and workBytes the work files.
	keptBytes, workBytes int64
	serial               uint64
	// spares are work files that nobody reads. They can be made again with no request, so they are evicted first.
	spares       map[Recipe]*Work
	recentSpares list.List
	spareBytes   int64
	// crowdedBytes takes the place of maxBytes until a time, after the disk was found full.
	crowdedBytes int64
	crowdedUntil time.Time
}

// objectID names one state of one file.
type objectID [16]byte

func idOf(file files.File) objectID {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", file.Path, file.ETag))
	return objectID(sum[:])
}

// extent is the bytes of one request. It has a flight until they are on disk, and a place from then on.
type extent struct {
	files.Range
	object objectID
	serial uint64
	flight *flight
	place  *list.Element
}

// flight is a request that others may wait for. Its data is nil if it failed.
type flight struct {
	done chan struct{}
	data []byte
}

func end(r files.Range) int64 { return r.Offset + r.Length }

// within returns the indexes of the extents that overlap a range.
func within(extents []*extent, r files.Range) (from, to int) {
	from = sort.Search(len(extents), func(i int) bool { return end(extents[i].Range) > r.Offset })
	return from, from + sort.Search(len(extents)-from, func(i int) bool { return extents[from+i].Offset >= end(r) })
}

// share is the part of a read that one extent serves.
type share struct {
	*extent
	// pending is the extent's flight when the share was made, and mine says that this read is to make the request.
	pending *flight
	mine    bool
	wanted  []files.Range
}

// divide finds the extent for each byte of some disjoint, ascending ranges. It starts new ones, which the caller must land.
func (c *Cache) divide(object objectID, wanted []files.Range) (shares []share) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var missing []files.Range
	for _, r := range wanted {
		from, to := within(c.objects[object], r)
		at := r.Offset
		for _, e := range c.objects[object][from:to] {
			if e.Offset > at {
				missing, at = append(missing, files.Range{Offset: at, Length: e.Offset - at}), e.Offset
			}
			if len(shares) == 0 || shares[len(shares)-1].extent != e {
				shares = append(shares, share{extent: e, pending: e.flight})
			}
			s, part := &shares[len(shares)-1], files.Range{Offset: at, Length: min(end(r), end(e.Range)) - at}
			s.wanted, at = append(s.wanted, part), end(part)
			metrics.CacheHitBytes.Add(float64(part.Length))
			if e.place != nil {
				c.recent.MoveToBack(e.place)
			}
		}
		if at < end(r) {
			missing = append(missing, files.Range{Offset: at, Length: end(r) - at})
		}
	}
	for _, parts := range requestsFor(missing, RemoteGap) {
		c.serial++
		e := &extent{Range: span(parts), object: object, serial: c.serial, flight: &flight{done: make(chan struct{})}}
		metrics.CacheMissBytes.Add(float64(e.Length))
		c.insert(e)
		shares = append(shares, share{extent: e, pending: e.flight, mine: true, wanted: parts})
	}
	return shares
}

// insert puts an extent in the place of any that it overlaps.
func (c *Cache) insert(e *extent) {
	from, to := within(c.objects[e.object], e.Range)
	for _, old := range slices.Clone(c.objects[e.object][from:to]) {
		c.remove(old)
	}
	c.objects[e.object] = slices.Insert(c.objects[e.object], from, e)
}

func (c *Cache) indexOf(e *extent) int {
	extents := c.objects[e.object]
	i, found := slices.BinarySearchFunc(extents, e.Offset, func(e *extent, offset int64) int { return cmp.Compare(e.Offset, offset) })
	if !found || extents[i] != e {
		return -1
	}
	return i
}

func (c *Cache) remove(e *extent) {
	if i := c.indexOf(e); i >= 0 {
		if c.objects[e.object] = slices.Delete(c.objects[e.object], i, i+1); len(c.objects[e.object]) == 0 {
			delete(c.objects, e.object)
		}
	}
	if e.place != nil {
		c.recent.Remove(e.place)
		e.place, c.keptBytes = nil, c.keptBytes-e.diskBytes()
		_ = os.Remove(c.pathOf(e))
	}
}

func (c *Cache) forget(e *extent) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(e)
}

// Forget drops all that is kept of a file, so that one that was found damaged is read anew.
func (c *Cache) Forget(file files.File) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range slices.Clone(c.objects[idOf(file)]) {
		c.remove(e)
	}
}

func (c *Cache) limit() int64 {
	if time.Now().Before(c.crowdedUntil) {
		return c.crowdedBytes
	}
	return c.maxBytes
}

// Shrink answers a full disk: for a while, the cache keeps at most half of what it has. It reports whether it had anything.
func (c *Cache) Shrink() bool {
	const crowdedTime = time.Minute
	c.mu.Lock()
	defer c.mu.Unlock()
	held := c.keptBytes + c.spareBytes
	c.crowdedBytes, c.crowdedUntil = min(c.limit(), held/2), time.Now().Add(crowdedTime)
	c.makeRoom(0)
	return c.keptBytes+c.spareBytes < held
}

// makeRoom evicts until so many more bytes fit, and reports whether they do.
func (c *Cache) makeRoom(bytes int64) bool {
	defer func() { metrics.CacheBytes.Set(float64(c.keptBytes + c.workBytes + c.spareBytes)) }()
	c.dropSpares(c.limit() - c.keptBytes - c.workBytes - bytes)
	for c.keptBytes+c.workBytes+bytes > c.limit() {
		if c.recent.Len() == 0 {
			return false
		}
		c.remove(c.recent.Front().Value.(*extent))
	}
	return true
}

// land ends an extent's flight, and keeps the data if there is any and it fits. A full disk costs only a later request.
func (c *Cache) land(e *extent, data []byte) {
	e.flight.data = data
	close(e.flight.done)
	c.mu.Lock()
	defer c.mu.Unlock()
	if data == nil || c.workBytes+e.diskBytes() > c.limit() || !c.makeRoom(e.diskBytes()) {
		c.remove(e)
		return
	}
	c.keptBytes += e.diskBytes()
	c.mu.Unlock()
	err := c.write(e, data)
	if errs.Has(err, errs.DiskFull) {
		c.Shrink()
	}
	c.mu.Lock()
	if e.flight, e.place = nil, c.recent.PushBack(e); err != nil || c.indexOf(e) < 0 {
		c.remove(e)
	}
	c.makeRoom(0)
}

// holds reports whether all of a range is kept or on its way.
func (c *Cache) holds(object objectID, r files.Range) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	from, to := within(c.objects[object], r)
	missing := r.Length
	for _, e := range c.objects[object][from:to] {
		missing -= min(end(r), end(e.Range)) - max(r.Offset, e.Offset)
	}
	return missing == 0
}

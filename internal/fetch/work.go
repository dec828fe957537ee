package fetch

import (
	"container/list"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/metrics"
)

const workExtension = ".work"

// Recipe is a hash of all that decides a work file's bytes.
type Recipe = [sha256.Size]byte

// Work is a file in the cache's folder that is put together for one reader at a time. Its room is taken from what the cache keeps.
type Work struct {
	// Path is where the file is, once it has been created.
	Path string
	// Made says that an earlier reader left the file, with the same recipe.
	Made bool

	cache  *Cache
	bytes  int64
	recipe Recipe
	// checksum is that of a spare.
	checksum uint32
	place    *list.Element
}

// Reserve sets room aside for a file. If it is not needed yet, the result is nil unless there is
// room to spare. One that is needed always gets its room, since waiting for others to end could be for ever.
func (c *Cache) Reserve(recipe Recipe, bytes int64, needed bool) *Work {
	w := &Work{cache: c, recipe: recipe, bytes: wholePages(bytes) + pageBytes}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !needed && c.workBytes+w.bytes > c.limit()/4 {
		return nil
	}
	if spare := c.spares[recipe]; spare != nil {
		c.unlist(spare)
		w.Path, w.Made, w.checksum = spare.Path, true, spare.checksum
	} else {
		c.serial++
		w.Path = filepath.Join(c.dir, fmt.Sprint(c.serial, workExtension))
	}
	if w.Made {
		metrics.CacheHitBytes.Add(float64(bytes))
	}
	c.workBytes += w.bytes
	c.makeRoom(0)
	return w
}

// Create makes the file, empty.
func (w *Work) Create() (*os.File, error) {
	w.Made = false
	return w.cache.create(w.Path)
}

// Lost reports whether the file has gone or, if an earlier reader left it, is no longer as it was.
func (w *Work) Lost() bool {
	if w.Made {
		checksum, err := checksumOf(w.Path)
		return err != nil || checksum != w.checksum
	}
	_, err := os.Stat(w.Path)
	return err != nil
}

var checksumBuffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

func checksumOf(path string) (uint32, error) {
	in, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer in.Close()
	return Checksum(in, files.Range{Length: math.MaxInt64})
}

// Checksum is the CRC-32C of as much of a range as a file has.
func Checksum(in io.ReaderAt, r files.Range) (uint32, error) {
	buffer, sum := checksumBuffers.Get().(*[128 << 10]byte), crc32.New(castagnoli)
	defer checksumBuffers.Put(buffer)
	_, err := io.CopyBuffer(sum, io.NewSectionReader(in, r.Offset, r.Length), buffer[:])
	return sum.Sum32(), err
}

// Release gives the file's room back. If it is to be kept, it stays as a spare for as long as nothing else wants the room.
func (w *Work) Release(keep bool) {
	state, err := os.Stat(w.Path)
	if keep && !w.Made && err == nil {
		w.checksum, err = checksumOf(w.Path)
	}
	c := w.cache
	c.mu.Lock()
	c.workBytes -= w.bytes
	if keep = keep && err == nil && c.spares[w.recipe] == nil; keep {
		w.bytes, w.place = wholePages(state.Size()), c.recentSpares.PushBack(w)
		c.spares[w.recipe], c.spareBytes = w, c.spareBytes+w.bytes
	}
	c.makeRoom(0)
	c.mu.Unlock()
	if !keep {
		_ = os.Remove(w.Path)
	}
}

func (c *Cache) unlist(spare *Work) {
	c.recentSpares.Remove(spare.place)
	delete(c.spares, spare.recipe)
	c.spareBytes -= spare.bytes
}

// dropSpares keeps those that fit in some room. It leaves no more than memory is likely to hold, or they would cost more than they save.
func (c *Cache) dropSpares(room int64) {
	const mostSpareBytes = 512 << 20
	for c.spareBytes > max(0, min(room, mostSpareBytes)) {
		spare := c.recentSpares.Front().Value.(*Work)
		c.unlist(spare)
		_ = os.Remove(spare.Path)
	}
}

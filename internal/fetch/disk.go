package fetch

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/files"
)

// An extent's file has its bytes, and then a checksum for each block of them. It is not synced: after
// a crash, whatever did not reach the disk fails its checksum.
const (
	blockBytes    = 4 << 10
	checksumBytes = 4
	pageBytes     = 4 << 10
	nameFormat    = "%32s-%d-%d-%d.v1"
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("a cached block fails its checksum")
)

// Open takes over a folder, with what an earlier cache left in it. It makes the folder when it first has something to keep.
func Open(dir string, maxBytes int64) *Cache {
	c := &Cache{dir: dir, maxBytes: maxBytes, inFlight: semaphore.NewWeighted(mostBytesInFlight), objects: map[objectID][]*extent{}, spares: map[Recipe]*Work{}}
	entries, _ := os.ReadDir(dir)
	var found []*extent
	for _, entry := range entries {
		if e := parseName(entry.Name()); e != nil {
			found = append(found, e)
		} else if filepath.Ext(entry.Name()) == workExtension {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	slices.SortFunc(found, func(a, b *extent) int { return cmp.Compare(a.serial, b.serial) })
	for _, e := range found {
		c.insert(e)
		e.place, c.serial, c.keptBytes = c.recent.PushBack(e), e.serial, c.keptBytes+e.diskBytes()
	}
	c.makeRoom(0)
	return c
}

func (e *extent) name() string {
	return fmt.Sprintf(nameFormat, hex.EncodeToString(e.object[:]), e.Offset, e.Length, e.serial)
}

func parseName(name string) *extent {
	var object string
	e := new(extent)
	if _, err := fmt.Sscanf(name, nameFormat, &object, &e.Offset, &e.Length, &e.serial); err != nil {
		return nil
	}
	id, _ := hex.DecodeString(object)
	if copy(e.object[:], id); e.name() != name || e.Offset < 0 || e.Length <= 0 || e.Length > RequestBytes || end(e.Range) < 0 {
		return nil
	}
	return e
}

func (c *Cache) pathOf(e *extent) string { return filepath.Join(c.dir, e.name()) }

func blocksIn(bytes int64) int64 { return (bytes + blockBytes - 1) / blockBytes }

func wholePages(bytes int64) int64 { return (bytes + pageBytes - 1) / pageBytes * pageBytes }

func (e *extent) diskBytes() int64 { return wholePages(e.Length + checksumBytes*blocksIn(e.Length)) }

// checksums also covers where the blocks belong, so that another file's do not pass.
func (e *extent) checksums(first int64, data []byte) (sums []byte) {
	at := e.Offset + first*blockBytes
	sums = make([]byte, 0, checksumBytes*blocksIn(int64(len(data))))
	place := binary.LittleEndian.AppendUint64(slices.Clone(e.object[:]), 0)
	for block := range slices.Chunk(data, blockBytes) {
		binary.LittleEndian.PutUint64(place[len(e.object):], uint64(at))
		seed := crc32.Checksum(place, castagnoli)
		sums, at = binary.LittleEndian.AppendUint32(sums, crc32.Update(seed, castagnoli, block)), at+blockBytes
	}
	return sums
}

func (c *Cache) create(path string) (*os.File, error) {
	const flags = os.O_RDWR | os.O_CREATE | os.O_TRUNC
	if out, err := os.OpenFile(path, flags, 0o600); !errors.Is(err, fs.ErrNotExist) {
		return out, err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flags, 0o600)
}

func (c *Cache) write(e *extent, data []byte) error {
	out, err := c.create(c.pathOf(e))
	if err != nil {
		return err
	}
	if _, err = out.Write(data); err == nil {
		_, err = out.Write(e.checksums(0, data))
	}
	return errors.Join(err, out.Close())
}

// read returns some parts of an extent that is on disk.
func (c *Cache) read(e *extent, parts []files.Range) ([][]byte, error) {
	in, err := os.Open(c.pathOf(e))
	if err != nil {
		return nil, err
	}
	defer in.Close()
	var all [][]byte
	for _, near := range requestsFor(parts, blockBytes) {
		r := span(near)
		first, last := (r.Offset-e.Offset)/blockBytes, blocksIn(end(r)-e.Offset)
		data, sums := make([]byte, min(e.Length, last*blockBytes)-first*blockBytes), make([]byte, checksumBytes*(last-first))
		if _, err := in.ReadAt(data, first*blockBytes); err != nil {
			return nil, err
		}
		if _, err := in.ReadAt(sums, e.Length+checksumBytes*first); err != nil {
			return nil, err
		}
		if !slices.Equal(sums, e.checksums(first, data)) {
			return nil, errDamaged
		}
		all = append(all, cut(data, e.Offset+first*blockBytes, near)...)
	}
	return all, nil
}

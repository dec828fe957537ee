package executor

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

// frame is some rows of one group: a length, a checksum, and the rows, packed.
type frame struct {
	data         []byte
	rows, memory int64
}

const frameHeader = 8

// block is frames of one group that lie together in a file, which lasts only as long as its job. One request reads it.
type block struct {
	group, file  int64
	offset, size int64
	// memory is what the rows take once loaded.
	rows, memory int64

	from store.Store
	// prefix and the number in file make the file's key.
	prefix string
}

func blockKey(prefix string, file int64) string { return fmt.Sprintf("%s-%d", prefix, file) }

// blockWriter collects frames from many threads. It holds as many as it may before it writes them in the order of their groups,
// since the number of blocks is the number of requests that reading them takes.
type blockWriter struct {
	ctx    context.Context
	to     store.Store
	prefix string
	// room is the bytes to hold. As many again may be on their way to the store.
	room, blockMemory int64
	threads           int

	mu     sync.Mutex
	groups [][]frame
	held   int64

	writing sync.Mutex
	files   int64
	blocks  []block
}

func (w *blockWriter) add(group int, f frame) error {
	w.mu.Lock()
	w.groups[group] = append(w.groups[group], f)
	if w.held += int64(len(f.data)); w.held < w.room {
		w.mu.Unlock()
		return nil
	}
	return w.writeAndUnlock()
}

// finish returns all the blocks that were written.
func (w *blockWriter) finish() ([]block, error) {
	w.mu.Lock()
	err := w.writeAndUnlock()
	return w.blocks, err
}

// writeAndUnlock lets other threads go on as soon as the write before it has ended.
func (w *blockWriter) writeAndUnlock() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	groups, fileBytes := w.groups, planner.ScatterFileBytes(w.held, w.threads)
	w.groups, w.held = make([][]frame, len(groups)), 0
	w.mu.Unlock()

	var files [][][]byte
	offset := fileBytes
	for group, frames := range groups {
		for len(frames) > 0 {
			if offset >= fileBytes {
				files, offset = append(files, nil), 0
			}
			last := len(files) - 1
			b := block{group: int64(group), file: w.files + int64(last), offset: offset, from: w.to, prefix: w.prefix}
			for ; len(frames) > 0 && (b.size == 0 || b.memory+frames[0].memory <= w.blockMemory); frames = frames[1:] {
				files[last] = append(files[last], frames[0].data)
				b.size, b.rows, b.memory = b.size+int64(len(frames[0].data)), b.rows+frames[0].rows, b.memory+frames[0].memory
			}
			w.blocks, offset = append(w.blocks, b), offset+b.size
		}
	}
	first := w.files
	w.files += int64(len(files))
	return parallel.Each(w.ctx, w.threads, len(files), func(ctx context.Context, _, i int) error {
		_, err := store.Put(ctx, w.to.CreateScratch, blockKey(w.prefix, first+int64(i)), files[i]...)
		return err
	})
}

// framer makes frames through buffers that it reuses.
type framer struct {
	packer rows.Packer
	data   []byte
}

func (f *framer) frame(runs rows.Runs) frame {
	f.data = f.packer.Append(rows.Sized(f.data, frameHeader), runs)
	binary.LittleEndian.PutUint32(f.data, uint32(len(f.data)-frameHeader))
	binary.LittleEndian.PutUint32(f.data[4:], store.Checksum(f.data[frameHeader:]))
	return frame{data: slices.Clone(f.data), rows: int64(runs.Len()), memory: runs.Bytes()}
}

// load reads a block through a buffer that the caller reuses.
func (b block) load(ctx context.Context, buffer *[]byte, schema []types.Type) (batches []*rows.Batch, err error) {
	key, left := blockKey(b.prefix, b.file), b.rows
	*buffer = rows.Sized(*buffer, int(b.size))
	if err := readScratch(ctx, b.from, key, *buffer, b.offset); err != nil {
		return nil, err
	}
	for data := *buffer; len(data) >= frameHeader; {
		end := frameHeader + int(binary.LittleEndian.Uint32(data))
		if end > len(data) || store.Checksum(data[frameHeader:end]) != binary.LittleEndian.Uint32(data[4:]) {
			break
		}
		batch, err := rows.Unpack(data[frameHeader:end], schema)
		if err != nil {
			return nil, err
		}
		batches, data, left = append(batches, batch), data[end:], left-int64(batch.Len)
	}
	if left != 0 {
		return nil, damagedScratch(b.from, key)
	}
	return batches, nil
}

func memoryOf(blocks []block) (bytes int64) {
	for _, b := range blocks {
		bytes += b.memory
	}
	return bytes
}

package executor

import (
	"context"
	"encoding/json"
	"hash/crc32"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/types"
)

// block is some rows of one group, in a file that lasts only as long as its job. The file is
// its blocks, each compressed by S2, and then a list of them in JSON.
type block struct {
	Group    int32  `json:"group"`
	Offset   int64  `json:"offset"`
	Size     int64  `json:"size"`
	Checksum uint32 `json:"crc32"`
	Rows     int    `json:"rows"`
	// Memory is what the rows take once loaded.
	Memory int64 `json:"memory"`

	from store.Store
	key  string
}

// blockWriter collects rows by group, and writes a block for each group whenever it holds enough.
type blockWriter struct {
	out     store.Writer
	pending []rows.Runs
	blocks  []block
	offset  int64

	plain, compressed []byte
}

func newBlockWriter(ctx context.Context, to store.Store, key string, groups int) (*blockWriter, error) {
	out, err := to.CreateScratch(ctx, key)
	return &blockWriter{out: out, pending: make([]rows.Runs, groups)}, err
}

// add keeps a run, whose rows must stay in place until flush.
func (w *blockWriter) add(group int, run rows.Run) { w.pending[group] = append(w.pending[group], run) }

func (w *blockWriter) flush() error {
	for group, runs := range w.pending {
		for len(runs) > 0 {
			count, memory := 0, int64(0)
			for ; count < len(runs) && memory < batchBytes/2; count++ {
				memory += runs[count].Bytes()
			}
			if err := w.write(int32(group), runs[:count], memory); err != nil {
				return err
			}
			runs = runs[count:]
		}
		clear(w.pending[group])
		w.pending[group] = w.pending[group][:0]
	}
	return nil
}

func (w *blockWriter) write(group int32, runs rows.Runs, memory int64) error {
	w.plain = rows.AppendBlock(w.plain[:0], runs)
	w.compressed = s2.Encode(w.compressed[:cap(w.compressed)], w.plain)
	size := int64(len(w.compressed))
	w.blocks = append(w.blocks, block{Group: group, Offset: w.offset, Size: size, Checksum: crc32.ChecksumIEEE(w.compressed), Rows: runs.Len(), Memory: memory})
	w.offset += size
	_, err := w.out.Write(w.compressed)
	return err
}

func (w *blockWriter) commit() (store.Ref, error) {
	if err := json.NewEncoder(w.out).Encode(w.blocks); err != nil {
		return store.Ref{}, err
	}
	ref, err := w.out.Commit()
	ref.Footer = w.offset
	return ref, err
}

func listBlocks(ctx context.Context, from store.Store, ref store.Ref) (blocks []block, err error) {
	footer := make([]byte, ref.Size-ref.Footer)
	if err := from.ReadAt(ctx, ref.Key, footer, ref.Footer); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(footer, &blocks); err != nil {
		return nil, damagedScratch(from, ref.Key)
	}
	for i := range blocks {
		blocks[i].from, blocks[i].key = from, ref.Key
	}
	return blocks, nil
}

// load reads a block through a buffer that the caller reuses.
func (b block) load(ctx context.Context, buffer *[]byte, schema []types.Type) (*rows.Batch, error) {
	*buffer = rows.Sized(*buffer, int(b.Size))
	if err := b.from.ReadAt(ctx, b.key, *buffer, b.Offset); err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(*buffer) != b.Checksum {
		return nil, damagedScratch(b.from, b.key)
	}
	plain, err := s2.Decode(nil, *buffer)
	if err != nil {
		return nil, err
	}
	return rows.ReadBlock(plain, schema)
}

func damagedScratch(from store.Store, key string) error {
	return errs.New(errs.DataCorrupted, "the job's file %q is damaged", from.Locate(key)).WithHint("Check the disk, then run the statement again.")
}

func memoryOf(blocks []block) (bytes int64) {
	for _, b := range blocks {
		bytes += b.Memory
	}
	return bytes
}

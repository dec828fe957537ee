package scan

import (
	"strings"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/fetch"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

// opened is a file that is being read.
type opened struct {
	*File
	in *fetch.Input
	// footer is a Parquet file's, and whole its bytes if they came with that.
	footer *parquet.Footer
	whole  []byte
}

// piece is some row groups, or some picks, of one file, or several such pieces joined. One lane reads it.
type piece struct {
	file *File
	from *opened
	// For Parquet, groups has the picks' blocks too.
	groups []int
	picks  []format.Pick
	// rows are those that it decodes, bytes what it fetches, and decoded about the memory of the rows.
	rows, bytes, decoded int64
	// ranges go into work, if DuckDB cannot read the file where it is.
	ranges []files.Range
	work   *fetch.Work
	// last marks the end of its file.
	last bool
	// joined has the pieces of which this is the sum. Its other fields are those of the first.
	joined []*piece

	number int
	relay  *relay
	// err is set before the relay ends, and keys, a row of the Hive keys, before the first batch.
	err  error
	keys *duck.Block
}

// batch is up to duck.BlockRows rows on their way to a lane.
type batch struct {
	len int
	// block is nil if no column is read from the file. Unless it is nil, kept has the block's rows that count.
	block *duck.Block
	kept  []uint32
	// blocks and rows are the positions, if they are wanted.
	blocks, rows []int64
}

func (p *piece) reserve(cache *fetch.Cache, recipe fetch.Recipe, needed bool) bool {
	if p.ranges != nil {
		p.work = cache.Reserve(recipe, p.bytes, needed)
	}
	return p.ranges == nil || p.work != nil
}

func (p *piece) free() {
	for b, more := p.relay.next(); more; b, more = p.relay.next() {
		b.block.Free()
	}
	p.keys.Free()
}

// produce fetches and decodes a piece. Its errors name their file.
func (f *flow) produce(p *piece) (err error) {
	if len(f.keys) > 0 {
		if p.keys, err = f.readKeys(p.file.Path); err != nil {
			return f.blame(p.file, err)
		}
	}
	if f.decoder() != nil {
		return f.blame(p.file, f.decode(p))
	}
	return f.readParquet(p)
}

// confirm makes a source file that has changed an error even if the cache has all that is wanted of it.
func (f *flow) confirm(p *piece) error {
	if p.file.ETag == "" || p.file.isRemote() && (!p.last || p.from.in.Seen() || f.config.Brief) {
		return nil
	}
	return source.Check(f.ctx, []manifest.SourceFile{p.file.SourceFile})
}

func (f *flow) readKeys(path string) (keys *duck.Block, err error) {
	values := make([]string, len(f.keys))
	for i, key := range f.keys {
		if values[i] = types.QuoteText(path); key.Name != f.pathColumn {
			values[i] = source.HiveSQL(path, key)
		}
	}
	err = f.readers.read(f.ctx, reading{query: "SELECT " + strings.Join(values, ", "), columns: f.keys, small: true}, func(b *duck.Block) error {
		keys = b
		return nil
	})
	return keys, err
}

func (f *flow) pour(p *piece, b batch, out *duck.Outlet) {
	defer b.block.Free()
	if out.Len = b.len; b.block != nil {
		out.Put(b.block, b.kept)
	}
	if p.keys != nil {
		out.Put(p.keys, make([]uint32, b.len))
	}
	for _, position := range f.positions {
		switch numbers := out.Numbers(); position {
		case 0:
			for i := range numbers {
				numbers[i] = int64(p.file.Number)
			}
		case 1:
			copy(numbers, b.blocks)
		default:
			copy(numbers, b.rows)
		}
	}
}

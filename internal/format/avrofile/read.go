package avrofile

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
)

// fetchBytes is about how much of the picked blocks is asked for at once.
const fetchBytes = 16 << 20

// reader fetches the blocks that one Read wants.
type reader struct {
	in     format.Input
	file   manifest.SourceFile
	wanted format.Selection
	emit   format.Emit

	// These are set by the first fetch.
	header   *header
	batch    *batcher
	inflater *inflater
}

func (r *reader) run(ctx context.Context) error {
	if len(r.file.GroupOffsets) != len(r.file.RowGroups) {
		return damaged("the dataset does not say where its row groups start")
	}
	r.inflater = inflaters.Get().(*inflater)
	defer inflaters.Put(r.inflater)
	read := r.groups
	if len(r.wanted.Picks) > 0 {
		read = r.picks
	}
	if err := read(ctx); err != nil || r.batch == nil {
		return err
	}
	return r.batch.finish()
}

// fetch reads some ranges, and with them the header if it is not known yet.
func (r *reader) fetch(ctx context.Context, ranges ...files.Range) ([][]byte, error) {
	if r.header != nil {
		return r.in.Read(ctx, ranges...)
	}
	state := r.file.State()
	h, known := headers.Get(state)
	if !known {
		ranges = slices.Insert(ranges, 0, files.Range{Length: r.file.GroupOffsets[0]})
	}
	read, err := r.in.Read(ctx, ranges...)
	if err != nil {
		return nil, err
	}
	if !known {
		if h, err = parseHeader(read[0]); err != nil {
			return nil, err
		}
		headers.Add(state, h)
		read = read[1:]
	}
	r.header = h
	r.batch, err = newBatcher(h.schema, r.wanted.Columns, r.emit)
	return read, err
}

func (r *reader) groups(ctx context.Context) error {
	for _, group := range r.wanted.GroupsOf(len(r.file.RowGroups)) {
		if err := r.group(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

// groupEnd is where a row group's last block ends.
func (r *reader) groupEnd(group int) int64 {
	if group+1 < len(r.file.GroupOffsets) {
		return r.file.GroupOffsets[group+1]
	}
	return r.file.Size
}

func (r *reader) group(ctx context.Context, group int) error {
	start, end := r.file.GroupOffsets[group], r.groupEnd(group)
	read, err := r.fetch(ctx, files.Range{Offset: start, Length: end - start})
	if err != nil {
		return err
	}
	var rows int64
	for offset := start; offset < end; {
		data := read[0][offset-start:]
		b, err := locate(data, offset, end)
		if err != nil {
			return err
		}
		if err := r.decode(ctx, b, data, nil); err != nil {
			return err
		}
		rows, offset = rows+b.rows, b.end
	}
	if rows != r.file.RowGroups[group] {
		return damaged("it has %d rows from byte %d to %d, where it had %d", rows, start, end, r.file.RowGroups[group])
	}
	return nil
}

func (r *reader) picks(ctx context.Context) error {
	picks := slices.DeleteFunc(slices.Clone(r.wanted.Picks), func(p format.Pick) bool { return len(p.Rows) == 0 })
	var ranges []files.Range
	var size int64
	for i, pick := range picks {
		if len(r.file.GroupOffsets) == 0 || pick.Block < r.file.GroupOffsets[0] || pick.Block >= r.file.Size {
			return damaged("it has no block at byte %d", pick.Block)
		}
		end := min(pick.Block+max(r.file.BlockBytes, countBytes), r.file.Size)
		if i+1 < len(picks) && picks[i+1].Block > pick.Block {
			end = min(end, picks[i+1].Block)
		}
		ranges, size = append(ranges, files.Range{Offset: pick.Block, Length: end - pick.Block}), size+end-pick.Block
		if size >= fetchBytes || i+1 == len(picks) {
			if err := r.picked(ctx, picks[i+1-len(ranges):i+1], ranges); err != nil {
				return err
			}
			ranges, size = nil, 0
		}
	}
	return nil
}

// picked reads some picks, given a range at the start of each one's block.
func (r *reader) picked(ctx context.Context, picks []format.Pick, ranges []files.Range) error {
	read, err := r.fetch(ctx, ranges...)
	if err != nil {
		return err
	}
	for i, pick := range picks {
		data := read[i]
		b, err := locate(data, pick.Block, r.file.Size)
		if err != nil {
			return err
		}
		if have := b.offset + int64(len(data)); have < b.end {
			rest, err := r.fetch(ctx, files.Range{Offset: have, Length: b.end - have})
			if err != nil {
				return err
			}
			data = slices.Concat(data, rest[0])
		}
		if err := r.decode(ctx, b, data, pick.Rows); err != nil {
			return err
		}
	}
	return nil
}

// decode adds some rows of the block with which data starts, or all if rows is nil.
func (r *reader) decode(ctx context.Context, b block, data []byte, rows []int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	data, err := r.inflater.open(r.header, b, data[b.data-b.offset:])
	if err != nil {
		return err
	}
	return r.batch.add(b, data, rows)
}

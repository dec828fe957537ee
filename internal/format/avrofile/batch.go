package avrofile

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/types"
)

const (
	// A batch ends with the block that brings it to this size, so that its blocks are known to be whole.
	batchBytes = 1 << 20
	// A block is split only if its batch grows to this.
	maxBatchBytes = 32 << 20
)

// batcher turns the rows of blocks into batches.
type batcher struct {
	schema *schema
	emit   format.Emit
	// byField has the column of each field of the file that was ever read, and targets only those wanted now.
	byField *[]*format.Column
	targets []*format.Column
	// selected are the columns in the order wanted.
	selected []*format.Column
	arrow    *arrow.Schema

	blocks, rows []int64
	// bytes bounds the batch's memory, to which each row adds at least rowBytes.
	bytes, rowBytes int64
}

func newBatcher(s *schema, wanted []types.Column, emit format.Emit) (*batcher, error) {
	b := &batcher{schema: s, emit: emit, targets: make([]*format.Column, len(s.parts)), rowBytes: slotBytes + int64(len(s.parts))}
	if b.byField, _ = s.spare.Get().(*[]*format.Column); b.byField == nil {
		b.byField = new(make([]*format.Column, len(s.parts)))
	}
	fields := make([]arrow.Field, len(wanted))
	for i, c := range wanted {
		at := types.Find(s.sql.Fields, c.Name)
		if at < 0 {
			return nil, format.Flawed(errs.UndefinedColumn, "Create the dataset again.", "it has no column %q", c.Name)
		}
		if (*b.byField)[at] == nil {
			(*b.byField)[at] = format.NewColumn(s.parts[at].arrow)
		}
		b.targets[at] = (*b.byField)[at]
		b.selected = append(b.selected, b.targets[at])
		b.rowBytes += s.parts[at].weight
		fields[i] = arrow.Field{Name: c.Name, Type: s.parts[at].arrow, Nullable: true}
	}
	b.arrow = arrow.NewSchema(fields, nil)
	return b, nil
}

// add takes some rows of a block, or all if picked is nil. It goes to the block's end in any case, since
// most codecs have no checksum, and rows that end where the block does are the only sign that it is sound.
func (b *batcher) add(from block, data []byte, picked []int64) error {
	c := &cursor{data: data}
	all := picked == nil
	for row := range from.rows {
		if !all && (len(picked) == 0 || picked[0] != row) {
			if c.skip(b.schema.shape); c.err != nil {
				return from.blame(c.err)
			}
			continue
		}
		if !all {
			picked = picked[1:]
		}
		if b.bytes >= maxBatchBytes {
			if err := b.flush(); err != nil {
				return err
			}
		}
		if err := b.addRow(c); err != nil {
			return from.blame(err)
		}
		b.blocks, b.rows = append(b.blocks, from.offset), append(b.rows, row)
	}
	switch {
	case c.left() > 0:
		return from.blame(damaged("%d bytes follow its last row", c.left()))
	case len(picked) > 0:
		return from.blame(damaged("it has no row %d", picked[0]))
	case b.bytes >= batchBytes:
		return b.flush()
	}
	return nil
}

func (b *batcher) addRow(c *cursor) error {
	c.grown = 0
	for i, field := range b.schema.parts {
		if to := b.targets[i]; to == nil {
			c.skip(field)
		} else {
			start := c.at
			c.read(field, to)
			b.bytes += int64(c.at - start)
		}
		if c.err != nil {
			return fmt.Errorf("column %q: %w", b.schema.sql.Fields[i].Name, c.err)
		}
	}
	b.bytes += b.rowBytes + c.grown
	return nil
}

func (b *batcher) flush() error {
	if len(b.rows) == 0 {
		return nil
	}
	batch := format.Batch{Record: format.TakeRecord(b.arrow, b.selected, int64(len(b.rows))), Blocks: b.blocks, Rows: b.rows}
	b.blocks, b.rows, b.bytes = b.blocks[:0], b.rows[:0], 0
	return b.emit(batch)
}

// finish yields the last rows, and leaves the empty columns to the next read.
func (b *batcher) finish() error {
	if err := b.flush(); err != nil {
		return err
	}
	b.schema.spare.Put(b.byField)
	return nil
}

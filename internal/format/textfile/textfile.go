// Package textfile reads CSV and JSON files as Arrow batches.
//
// Examine goes through a file once, checks every row, and notes what each column's values are like. Settle then chooses
// the types, and how each file spells its numbers and dates, from all the files. Reading follows that and guesses nothing.
//
// DuckDB's readers are not used: they need a whole local file, round a value to fit a type, and do not count physical lines.
package textfile

import (
	"context"
	"errors"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

const batchRows = 2048

// Decoder is the format.Decoder of files that have been settled.
type Decoder struct{}

// Read gives the columns in the wanted types, and NULL for any that the file lacks. It takes no Picks.
func (Decoder) Read(ctx context.Context, in format.Input, file manifest.SourceFile, wanted format.Selection) iter.Seq2[format.Batch, error] {
	return format.Batches(func(emit format.Emit) (err error) {
		row := types.Type{ID: types.Struct, Fields: wanted.Columns}
		layout, readable := arrowType(row).(*arrow.StructType)
		if file.Text == nil || len(wanted.Picks) > 0 || len(file.GroupOffsets) != len(file.RowGroups) || !readable {
			return errs.New(errs.Internal, "%q was not registered for this read", file.Path)
		}
		b := &batcher{rules: newRules(file.Text), schema: arrow.NewSchema(layout.Fields(), nil), emit: emit}
		b.root = b.newColumn(row, manifest.TextColumn{Members: file.Text.Columns}, format.NewColumn(layout))
		for _, g := range wanted.GroupsOf(len(file.RowGroups)) {
			if err = b.readGroup(ctx, in, file, g); err != nil {
				break
			}
		}
		if errors.As(err, new(*format.Flaw)) {
			return errs.New(errs.BadFileFormat, "file %q is not as it was when it was registered: %v", file.Path, err).
				WithHint("Register it again with CREATE OR REPLACE DATASET.")
		}
		return err
	})
}

// Bounds knows nothing, since text has no statistics.
func (Decoder) Bounds(_ context.Context, _ format.Input, file manifest.SourceFile, _ types.Column, _ func(string)) ([]*format.Bounds, error) {
	return make([]*format.Bounds, len(file.RowGroups)), nil
}

// batcher yields the rows of one file.
type batcher struct {
	*rules
	root         *column
	schema       *arrow.Schema
	emit         format.Emit
	block, first int64
}

func (r *rules) whole(text []byte) int {
	if r.Framing != "" {
		return wholeObjects(r.Framing, text)
	}
	return wholeRows(r.Text, text)
}

func (b *batcher) readGroup(ctx context.Context, in format.Input, file manifest.SourceFile, group int) error {
	if b.block, b.first = int64(group), 0; len(b.root.members) == 0 {
		b.root.Len = int(file.RowGroups[group])
		return b.flush()
	}
	from, passed := &stored{ctx: ctx, in: in, at: file.GroupOffsets[group], end: file.Size}, int64(0)
	if b.Compression != "" {
		from.at, passed = 0, from.at
	} else if group+1 < len(file.GroupOffsets) {
		from.end = file.GroupOffsets[group+1]
	}
	size := from.end - from.at
	s, err := openStream(from, b.Compression)
	if err != nil {
		return err
	}
	defer s.close()
	if _, err := s.Discard(int(passed)); err != nil {
		return s.explain(err)
	}
	for chunks, last := newChunker(ctx, s, file.Path, b.Encoding, size), false; !last; {
		c, err := chunks.next(groupBytes, b.whole)
		if err != nil {
			return err
		}
		// An array need not close in this group.
		if last, c.last = c.last, false; b.Framing == "" {
			err = b.readCSV(c)
		} else {
			err = b.readJSON(c)
		}
		if err == nil {
			err = b.flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *batcher) endRow() error {
	if b.root.Len++; b.root.Len < batchRows {
		return nil
	}
	return b.flush()
}

func (b *batcher) flush() error {
	rows := int64(b.root.Len)
	if b.root.Len = 0; rows == 0 {
		return nil
	}
	batch := format.Batch{Record: format.TakeRecord(b.schema, b.root.Children, rows), Block: b.block, First: b.first}
	b.first += rows
	return b.emit(batch)
}

package arrowfile

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// Read fetches only the buffers of the selected columns, and yields a large record batch in parts.
// The columns of picked rows are dictionaries, whose indexes choose from the file's arrays.
func (d *Decoder) Read(ctx context.Context, in format.Input, file manifest.SourceFile, wanted format.Selection) iter.Seq2[format.Batch, error] {
	return format.Batches(func(emit format.Emit) error { return (&scan{emit: emit}).run(ctx, d, in, file, wanted) })
}

type scan struct {
	*reader
	// selected indexes the file's fields.
	selected []int
	emit     format.Emit
	// emitting tells a panic of the caller's from one that the file caused.
	emitting bool
}

func (s *scan) run(ctx context.Context, d *Decoder, in format.Input, file manifest.SourceFile, wanted format.Selection) (err error) {
	defer func() {
		if !s.emitting {
			asFlaw(recover(), &err)
			blame(file.Path, &err)
		}
	}()
	if s.reader, err = d.open(ctx, in, file); err != nil {
		return err
	}
	for _, column := range wanted.Columns {
		i := types.Find(s.columns, column.Name)
		if i < 0 {
			return errs.New(errs.UndefinedColumn, "Arrow file %q has no column %q", file.Path, column.Name)
		}
		s.selected = append(s.selected, i)
	}
	picks := picksOf(wanted, len(s.batches))
	blocks := make([]block, len(picks))
	for i, pick := range picks {
		if pick.Block < 0 || pick.Block >= int64(len(s.batches)) {
			return damage("it has no record batch %d", pick.Block)
		}
		blocks[i] = s.batches[pick.Block]
	}
	return s.eachMessage(ctx, blocks, func(i int, m *message) error { return s.readBatch(ctx, m, picks[i], len(wanted.Picks) > 0) })
}

// picksOf gives whole batches as picks with no rows.
func picksOf(wanted format.Selection, batches int) (picks []format.Pick) {
	if len(wanted.Picks) > 0 {
		return wanted.Picks
	}
	for _, group := range wanted.GroupsOf(batches) {
		picks = append(picks, format.Pick{Block: int64(group)})
	}
	return picks
}

// records places the columns of a record batch, which must be as it was listed.
func (r *reader) records(m *message, number int64) ([]*node, error) {
	if m.isDictionary || r.file.RowGroups != nil && r.file.RowGroups[number] != m.rows {
		return nil, damage("record batch %d is not what was listed", number)
	}
	return m.place(r.fields)
}

func (s *scan) readBatch(ctx context.Context, m *message, pick format.Pick, picked bool) error {
	all, err := s.records(m, pick.Block)
	if err != nil || m.rows == 0 && !picked {
		return err
	}
	nodes := make([]*node, len(s.selected))
	for i, field := range s.selected {
		nodes[i] = all[field]
	}
	b, err := s.openBatch(ctx, m, nodes, picked)
	if err != nil {
		return err
	}
	defer b.close()
	if picked {
		return s.readPicked(ctx, b, pick, m.codec == uncompressed && !b.fetched)
	}
	step := b.rowsIn(windowBytes)
	for start := int64(0); start < b.rows && err == nil; start += step {
		end := min(start+step, b.rows)
		var arrays []arrow.ArrayData
		if arrays, err = b.window(ctx, start, end); err == nil {
			err = s.emitArrays(format.Batch{Block: pick.Block, First: start}, arrays, end-start)
		}
	}
	return err
}

// readPicked reads the rows in runs. Where it can seek, a gap that costs more than a request ends a run.
func (s *scan) readPicked(ctx context.Context, b *batch, pick format.Pick, seeks bool) error {
	longest := b.rowsIn(windowBytes)
	gap := longest
	if seeks {
		gap = b.rowsIn(requestBytes * int64(len(b.columns)))
	}
	for rows := pick.Rows; len(rows) > 0; {
		indexes := []int32{0}
		for i := 1; i < len(rows) && rows[i]-rows[i-1] <= gap && rows[i]-rows[0] < longest; i++ {
			indexes = append(indexes, int32(rows[i]-rows[0]))
		}
		run := rows[:len(indexes)]
		rows = rows[len(run):]
		if last := run[len(run)-1]; run[0] < 0 || last >= b.rows {
			return damage("record batch %d has no row %d", pick.Block, last)
		}
		arrays, err := b.window(ctx, run[0], run[len(run)-1]+1)
		if err != nil {
			return err
		}
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(indexes))}
		for i, data := range arrays {
			chosen := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: data.DataType()}
			arrays[i] = array.NewDataWithDictionary(chosen, len(run), buffers, 0, 0, data.(*array.Data))
		}
		if err := s.emitArrays(format.Batch{Block: pick.Block, First: run[0], Rows: run}, arrays, int64(len(run))); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) emitArrays(batch format.Batch, arrays []arrow.ArrayData, rows int64) error {
	fields, columns := make([]arrow.Field, len(arrays)), make([]arrow.Array, len(arrays))
	for i, data := range arrays {
		fields[i], columns[i] = s.fields[s.selected[i]].Field, array.MakeFromData(data)
		fields[i].Type = data.DataType()
	}
	batch.Record = array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, rows)
	s.emitting = true
	err := s.emit(batch)
	s.emitting = false
	return err
}

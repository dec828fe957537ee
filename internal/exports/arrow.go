package exports

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/internal/arrowvec"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/format/arrowfile"
	"github.com/weftdb/weft/internal/types"
)

// A record batch is held whole, so it ends early at a number of bytes.
const (
	defaultBatchRows, defaultBatchBytes = 64 << 10, 64 << 20
	maxBatchBytes                       = 512 << 20
	// batchShare is of the memory limit. Compressing a batch takes as much again.
	batchShare = 8
)

// batchSource calls write with each record batch in turn.
type batchSource func(write func(arrow.RecordBatch) error) error

type arrowCopy struct {
	*Writer
	ArrowOptions
	count int64
}

// Arrow writes rows, under the names of some columns, and counts them. It asks for the output only once their schema is settled.
func (w *Writer) Arrow(ctx context.Context, options ArrowOptions, columns []types.Column, rows *duck.Result, output func(write func(io.Writer) error) error) (int64, error) {
	schema, hinted, err := options.layOut(columns)
	if err != nil {
		return 0, err
	}
	a := &arrowCopy{Writer: w, ArrowOptions: options}
	batches := a.gather(ctx, rows, schema)
	if slices.ContainsFunc(schema.Fields(), arrowvec.HasNumerics) {
		if schema, batches, err = a.stageDecimals(ctx, schema, batches); err != nil {
			return 0, err
		}
	}
	err = output(func(out io.Writer) error {
		file, err := arrowfile.NewWriter(out, schema, hinted, a.compression)
		if err == nil {
			err = batches(file.Write)
		}
		if err != nil {
			return err
		}
		return file.Close()
	})
	return a.count, err
}

func (a *arrowCopy) gather(ctx context.Context, rows *duck.Result, schema *arrow.Schema) batchSource {
	batchRows, mayNotice := a.batchRows, a.batchRows > 0
	batchBytes := int(min(maxBatchBytes, max(defaultBatchBytes, a.MemoryBytes/batchShare)))
	if batchRows == 0 {
		batchRows, batchBytes = defaultBatchRows, defaultBatchBytes
	}
	builder := arrowvec.NewBuilder(schema)
	return func(write func(arrow.RecordBatch) error) error {
		for {
			chunk, err := rows.Next(ctx)
			switch {
			case err != nil || chunk == nil && builder.Rows() == 0:
				return err
			case chunk == nil:
				return write(builder.Take())
			}
			a.count += int64(chunk.Len)
			for start := 0; start < chunk.Len && err == nil; {
				end := start + min(chunk.Len-start, batchRows-builder.Rows())
				err, start = builder.Append(chunk, start, end), end
				early := builder.Rows() < batchRows
				if err != nil || early && builder.Bytes() < batchBytes {
					builder.Expect(batchRows, batchBytes)
					continue
				}
				if early && mayNotice {
					mayNotice = false
					a.Notice(fmt.Sprintf("record batches are ended at %s, with fewer rows than BATCH_SIZE", humanize.IBytes(uint64(batchBytes))), "")
				}
				err = write(builder.Take())
			}
			if err != nil {
				return err
			}
		}
	}
}

// stageDecimals gives each numeric of no fixed scale a decimal that suits its values. To see those, it puts all the batches in a file.
func (a *arrowCopy) stageDecimals(ctx context.Context, schema *arrow.Schema, batches batchSource) (*arrow.Schema, batchSource, error) {
	staged, err := os.CreateTemp(a.Scratch, "export-")
	if err != nil {
		return nil, nil, err
	}
	a.OnClose(func() { _, _ = staged.Close(), os.Remove(staged.Name()) }) // Nothing is left to do about a failure.
	fields, digits := schema.Fields(), make([]arrowvec.Digits, schema.NumFields())
	buffered := bufio.NewWriter(staged)
	w := ipc.NewWriter(buffered, ipc.WithSchema(schema), ipc.WithLZ4())
	err = batches(func(batch arrow.RecordBatch) error {
		for i, column := range batch.Columns() {
			digits[i].Measure(fields[i], column.Data())
		}
		return w.Write(batch)
	})
	err = cmp.Or(err, w.Close(), buffered.Flush())
	for i := 0; i < len(fields) && err == nil; i++ {
		var scale int
		scale, err = a.chooseScale(fields[i].Name, "Arrow", digits[i])
		fields[i] = arrowvec.DecimalField(fields[i], scale)
	}
	schema = arrow.NewSchema(fields, nil)
	return schema, func(write func(arrow.RecordBatch) error) error {
		r, err := ipc.NewReader(bufio.NewReader(io.NewSectionReader(staged, 0, math.MaxInt64)))
		for err == nil && r.Next() {
			columns := make([]arrow.Array, len(fields))
			for i, column := range r.RecordBatch().Columns() {
				columns[i] = array.MakeFromData(arrowvec.Decimals(fields[i], column.Data()))
			}
			err = cmp.Or(context.Cause(ctx), write(array.NewRecordBatch(schema, columns, r.RecordBatch().NumRows())))
		}
		if err != nil {
			return err
		}
		return r.Err()
	}, err
}

// Package avrofile reads Avro object container files as Arrow batches.
//
// A file is a header and then blocks, each with its number of rows and bytes before it and the header's sync marker
// after it. Nothing lists the blocks, so Describe walks them once and records where runs of them start.
package avrofile

import (
	"context"
	"iter"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// Decoder is the format.Decoder of Avro.
type Decoder struct{}

// Describe reads the header, and the counts and marker of each block.
func (Decoder) Describe(ctx context.Context, in format.Input, file manifest.SourceFile) ([]types.Column, manifest.SourceFile, error) {
	w := &walker{in: in, file: file}
	h, err := w.header(ctx)
	if err == nil {
		err = w.group(ctx, h)
	}
	if err != nil {
		return nil, file, blame(file, err)
	}
	return h.schema.columns(), w.file, nil
}

// Read yields batches that span blocks, so each has Blocks and Rows.
func (Decoder) Read(ctx context.Context, in format.Input, file manifest.SourceFile, wanted format.Selection) iter.Seq2[format.Batch, error] {
	return format.Batches(func(emit format.Emit) error {
		r := &reader{in: in, file: file, wanted: wanted, emit: emit}
		return blame(file, r.run(ctx))
	})
}

// Bounds knows nothing, since Avro keeps no statistics.
func (Decoder) Bounds(_ context.Context, _ format.Input, file manifest.SourceFile, _ types.Column, _ func(string)) ([]*format.Bounds, error) {
	return make([]*format.Bounds, len(file.RowGroups)), nil
}

func damaged(text string, args ...any) error {
	return format.Flawed(errs.DataCorrupted, "Restore the file, or leave it out with a glob.", text, args...)
}

func unsupported(text string, args ...any) error {
	return format.Flawed(errs.FeatureNotSupported, "Write the file again without it.", text, args...)
}

func tooLarge(text string, args ...any) error {
	return format.Flawed(errs.LimitExceeded, "If the file is not damaged, write it again within this limit.", text, args...)
}

func blame(file manifest.SourceFile, err error) error {
	return format.Blame(err, "could not read Avro file %q:", file.Path)
}

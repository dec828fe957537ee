package arrowfile

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/arrowvec"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/types"
)

const (
	magic = "ARROW1"
	// A file starts with the padded magic, and ends with the footer's length and the magic.
	headBytes, trailerBytes = 8, 4 + 6
	// tailBytes is read in the hope that it holds the footer.
	tailBytes        = 64 << 10
	maxMetadataBytes = 256 << 20
	// continuation starts each message since Arrow 0.15.
	continuation       = "\xff\xff\xff\xff"
	version4, version5 = 3, 4
)

// The members of a Footer and a Schema.
const (
	footerVersion, footerSchema, footerDictionaries, footerBatches = 0, 1, 2, 3
	schemaEndianness, schemaFields                                 = 0, 1
)

type footer struct {
	offset                int64
	fields                []*field
	columns               []types.Column
	dictionaries, batches []block
}

type footerKey struct{}

// block is where a message lies. Its body follows its metadata.
type block struct{ offset, metadata, body int64 }

func (r *reader) readFooter(ctx context.Context) (_ *footer, size int, err error) {
	end := r.file.Size
	if end == 0 {
		return nil, 0, damage("it is empty")
	}
	start := max(0, end-tailBytes)
	if r.file.Footer > 0 {
		start = r.file.Footer
	}
	tail, err := r.read(ctx, start, end-start)
	if err != nil {
		return nil, 0, err
	}
	if end < headBytes+trailerBytes || !bytes.HasSuffix(tail, []byte(magic)) {
		return nil, 0, r.identify(ctx)
	}
	length := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerBytes:]))
	offset := end - trailerBytes - length
	switch {
	case offset < headBytes:
		return nil, 0, damage("its footer is longer than the file")
	case length > maxMetadataBytes:
		return nil, 0, tooLarge(fmt.Sprintf("a footer of %d bytes", length))
	case offset < start:
		if tail, err = r.read(ctx, offset, length); err != nil {
			return nil, 0, err
		}
		start = offset
	}
	f, err := parseFooter(rootTable(tail[offset-start:][:length]), offset)
	return f, 4 * int(length), err
}

// identify says what a file is that does not end as Arrow files do.
func (r *reader) identify(ctx context.Context) error {
	head, err := r.read(ctx, 0, min(headBytes, r.file.Size))
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(head, []byte("FEA1")):
		return unsupported("is in Feather version 1")
	case bytes.HasPrefix(head, []byte(continuation)):
		return unsupported("is in Arrow's stream format")
	case bytes.HasPrefix(head, []byte(magic)):
		return damage("it has no footer, so it was cut short or is still being written")
	}
	return format.Flawed(errs.BadFileFormat, "Name its format in WITH (format = ...), or leave it out with a glob.", "is not in Arrow's format")
}

func parseFooter(t table, offset int64) (_ *footer, err error) {
	schema := t.table(footerSchema)
	switch version := t.short(footerVersion, 0); {
	case !schema.present():
		return nil, damage("its footer has no schema")
	case version > version5:
		return nil, unsupported(fmt.Sprint("has metadata of version ", version+1))
	case schema.short(schemaEndianness, 0) != 0:
		return nil, unsupported("is big-endian")
	}
	f := &footer{offset: offset, fields: parseFields(schema.tables(schemaFields), 0)}
	if len(f.fields) == 0 {
		return nil, unsupported("has no columns")
	}
	if f.columns, err = arrowvec.Columns(arrowFields(f.fields)); err != nil {
		refusal := errs.From(err)
		return nil, format.Flawed(refusal.Code, refusal.Hint, "is refused: %s", refusal.Message)
	}
	f.dictionaries, f.batches = parseBlocks(t.longs(footerDictionaries, 3), offset), parseBlocks(t.longs(footerBatches, 3), offset)
	return f, nil
}

func parseBlocks(words []int64, end int64) []block {
	blocks := make([]block, len(words)/3)
	for i := range blocks {
		b := block{offset: words[3*i], metadata: int64(int32(words[3*i+1])), body: words[3*i+2]}
		if b.offset < headBytes || b.offset > end || b.metadata < 8 || b.body < 0 || b.body > end-b.offset-b.metadata {
			panic(damage("a batch lies outside the file"))
		}
		if b.metadata > maxMetadataBytes {
			panic(tooLarge(fmt.Sprintf("a message of %d bytes", b.metadata)))
		}
		blocks[i] = b
	}
	return blocks
}

func arrowFields(fields []*field) []arrow.Field {
	all := make([]arrow.Field, len(fields))
	for i, f := range fields {
		all[i] = f.Field
	}
	return all
}

// Package arrowfile reads and writes Arrow IPC files, which are also called Feather version 2, with
// PG-Strom's hints of each record batch's least and greatest values.
//
// It parses the metadata itself: arrow-go's reader loads whole batches, and allocates whatever size a file claims.
package arrowfile

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/lru"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

const partsBytes, messagesBytes = 96 << 20, 32 << 20

// Decoder is the format.Decoder of Arrow files, whose row groups are record batches.
type Decoder struct {
	// parts has footers, dictionaries and bounds. The keys name one state of a file, so nothing goes stale.
	parts    *lru.Loader[cacheKey, any]
	messages *lru.Cache[cacheKey, *message]
}

type cacheKey struct {
	file files.File
	part any
}

// NewDecoder returns a Decoder with a cache of its own.
func NewDecoder() *Decoder {
	return &Decoder{parts: lru.NewLoader[cacheKey, any](partsBytes), messages: lru.New[cacheKey, *message](messagesBytes)}
}

// reader is one use of a file.
type reader struct {
	*footer
	cache *Decoder
	in    format.Input
	file  manifest.SourceFile
	// loaded has the dictionaries in use, which may be too large for the cache.
	loaded map[*field]arrow.ArrayData
}

func (d *Decoder) open(ctx context.Context, in format.Input, file manifest.SourceFile) (r *reader, err error) {
	r = &reader{cache: d, in: in, file: file, loaded: map[*field]arrow.ArrayData{}}
	r.footer, err = cached(ctx, r, footerKey{}, func() (*footer, int, error) { return r.readFooter(ctx) })
	if err == nil && file.RowGroups != nil && len(file.RowGroups) != len(r.batches) {
		err = damage("it has %d record batches, not the %d that were listed", len(r.batches), len(file.RowGroups))
	}
	return r, err
}

func (r *reader) key(part any) cacheKey {
	return cacheKey{r.file.State(), part}
}

func cached[V any](ctx context.Context, r *reader, part any, load func() (_ V, bytes int, _ error)) (V, error) {
	value, err := r.cache.parts.Get(ctx, r.key(part), func() (any, int, error) { return load() })
	typed, _ := value.(V)
	return typed, err
}

// Describe reads the footer, and each batch's message for its number of rows.
func (d *Decoder) Describe(ctx context.Context, in format.Input, file manifest.SourceFile) (_ []types.Column, _ manifest.SourceFile, err error) {
	defer blame(file.Path, &err)
	file.RowGroups, file.Footer = nil, 0
	r, err := d.open(ctx, in, file)
	if err != nil {
		return nil, file, err
	}
	file.RowGroups, file.Footer = make([]int64, len(r.batches)), r.offset
	err = r.eachMessage(ctx, r.batches, func(i int, m *message) error {
		file.RowGroups[i] = m.rows
		_, err := r.records(m, int64(i))
		return err
	})
	return r.columns, file, err
}

func (r *reader) read(ctx context.Context, offset, length int64) ([]byte, error) {
	parts, err := r.in.Read(ctx, files.Range{Offset: offset, Length: length})
	if err != nil {
		return nil, err
	}
	return parts[0], nil
}

func (r *reader) readAll(ctx context.Context, ranges []files.Range) ([][]byte, error) {
	if len(ranges) == 0 {
		return nil, nil
	}
	return r.in.Read(ctx, ranges...)
}

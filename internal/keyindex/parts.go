package keyindex

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/store"
)

// Part is some pages of one of an index's Parquet files, whose columns are the Shape's.
type Part struct {
	File store.Ref
	// Groups are ascending numbers of row groups, and Rows counts their entries.
	Groups []int
	Rows   int64

	pages []*branch
}

// Parts returns, in the order of their keys, the pages that may hold selected entries. It reads none of them.
func (r *Reader) Parts(ctx context.Context, s Selection) (parts []Part, err error) {
	err = r.walk(ctx, s, always, func(h hit) error {
		if len(parts) == 0 || parts[len(parts)-1].File.Key != h.file.Key {
			parts = append(parts, Part{File: *h.file})
		}
		p := &parts[len(parts)-1]
		p.Groups, p.pages = append(p.Groups, h.group), append(p.pages, h.branch)
		p.Rows += h.entries
		return nil
	})
	return parts, err
}

// Verify checks the pages and footers of some parts. DuckDB checks nothing, so this comes before it reads them.
func (r *Reader) Verify(ctx context.Context, parts []Part) error {
	for _, p := range parts {
		for some := range slices.Chunk(append(slices.Clip(p.pages), footerOf(&p.File)), largestRound) {
			if _, err := r.fetch(ctx, some); err != nil {
				return err
			}
		}
	}
	return nil
}

// Files lists all that the index is stored in.
func (r *Reader) Files(ctx context.Context) ([]store.Ref, error) {
	files := []store.Ref{r.top}
	err := r.walk(ctx, r.Select(Range{}), func(h hit) bool { return h.file.Key == r.top.Key }, func(h hit) error {
		if files[len(files)-1].Key != h.file.Key {
			files = append(files, *h.file)
		}
		return nil
	})
	return files, err
}

package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/summary"
)

// fileLevel has a node for each file of a source. It knows only the Hive keys.
func (d *Dataset) fileLevel(files []manifest.SourceFile) *level {
	l := &level{rows: make([]int64, len(files))}
	for i, file := range files {
		l.rows[i] = file.Rows()
	}
	l.stats = oncePerField(func(ctx context.Context, field int) ([]*summary.Stats, error) {
		if !d.isHiveKey(field) {
			return make([]*summary.Stats, len(files)), nil
		}
		conn, err := d.aside(ctx)
		if err != nil {
			return nil, err
		}
		return source.HiveStats(ctx, conn, files, d.fields[field])
	})
	return l
}

// judgeRowGroups gives a verdict for each row group of some files, of which only outside may be asked.
func (d *Dataset) judgeRowGroups(ctx context.Context, t test, files []manifest.SourceFile) ([]verdict, error) {
	if decoder := decoders.For(d.Manifest.Source.Format); decoder != nil {
		return (&hinted{d: d, decoder: decoder, files: files, bounds: map[int][]*format.Bounds{}}).judge(ctx, t)
	}
	return judgeAll(ctx, t, d.rowGroupLevel(files, func(ctx context.Context, field int) ([]*summary.Stats, error) {
		conn, err := d.Conn.Aside(ctx, "UTC")
		if err != nil {
			return nil, err
		}
		byFile, err := source.FooterStats(ctx, conn, d.Scanner.Input, d.Manifest, files, d.fields[field])
		return slices.Concat(byFile...), err
	}))
}

// rowGroupLevel has a node for each row group of some files. It asks stored about the columns that the files hold.
func (d *Dataset) rowGroupLevel(files []manifest.SourceFile, stored statsLoader) *level {
	l := &level{}
	for _, file := range files {
		l.rows = append(l.rows, file.RowGroups...)
	}
	l.stats = oncePerField(func(ctx context.Context, field int) ([]*summary.Stats, error) {
		if field >= len(d.Manifest.Columns) {
			return make([]*summary.Stats, len(l.rows)), nil
		}
		if d.isHiveKey(field) {
			byFile, err := d.fileLevel(files).stats(ctx, field)
			return spreadOverRowGroups(files, byFile), err
		}
		return stored(ctx, field)
	})
	return l
}

func (d *Dataset) isHiveKey(field int) bool {
	return field < len(d.Manifest.Columns) && source.IsHiveKey(d.Manifest, d.fields[field])
}

// spreadOverRowGroups takes the statistics of a field that is constant in each file.
func spreadOverRowGroups(files []manifest.SourceFile, byFile []*summary.Stats) (stats []*summary.Stats) {
	for i, s := range byFile {
		for _, rows := range files[i].RowGroups {
			if s == nil {
				stats = append(stats, nil)
			} else {
				stats = append(stats, &summary.Stats{Rows: rows, Nulls: min(s.Nulls, rows), Min: s.Min, Max: s.Max})
			}
		}
	}
	return stats
}

package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/source"
)

// mostSourceParts bounds the files that get a reader of their own to skip row groups. Each costs
// planning time, and DuckDB skips by simple filters in the rest.
const mostSourceParts = 12

// sourcePart is a file of the source and its row groups that may hold a match.
type sourcePart struct {
	file   manifest.SourceFile
	groups []int
	rows   int64
}

func wholeFile(file manifest.SourceFile) sourcePart {
	part := sourcePart{file: file, groups: make([]int, len(file.RowGroups)), rows: file.Rows()}
	for i := range part.groups {
		part.groups[i] = i
	}
	return part
}

func (s sourcePart) skippedRows() int64 { return s.file.Rows() - s.rows }

// addSource plans segments that have no layouts. Their row groups count as cells.
func (p *Plan) addSource(ctx context.Context, segments []*manifest.Segment, r *request) error {
	var all []manifest.SourceFile
	for _, segment := range segments {
		all = append(all, segment.Files...)
	}
	for _, file := range all {
		p.CellsTotal += int64(len(file.RowGroups))
	}
	filter := r.filter
	if p.d.NoPruning {
		filter = Filter{}
	}
	parts, err := p.d.pruneSource(ctx, all, filter)
	if err != nil {
		return err
	}
	slices.SortStableFunc(parts, func(a, b sourcePart) int { return cmp.Compare(b.skippedRows(), a.skippedRows()) })
	var scanned []scan.File
	for i, part := range parts {
		file := scan.File{SourceFile: part.file, Groups: part.groups}
		if part.skippedRows() == 0 || scan.IsPlain(p.d.Manifest, part.file) && (i >= mostSourceParts || !source.Splittable(p.d.Manifest.Columns)) {
			part, file.Groups = wholeFile(part.file), nil
		}
		scanned = append(scanned, file)
		p.CellsScanned, p.RowsScanned, p.Requests = p.CellsScanned+int64(len(part.groups)), p.RowsScanned+part.rows, p.Requests+1
		// Only a footer knows the columns' sizes, so the bytes are the rows' share of the file.
		p.BytesRead += int64(float64(part.file.Size) * (float64(part.rows) / float64(part.file.Rows())))
	}
	// A file that is skipped held no match when it was listed, whatever has become of it since.
	return p.addSourceFiles(ctx, scanned)
}

// addSourceFiles checks those that are local. The scan's own requests check the others.
func (p *Plan) addSourceFiles(ctx context.Context, scanned []scan.File) error {
	p.addRequest(scan.Request{Manifest: p.d.Manifest, Files: scanned})
	var local []manifest.SourceFile
	for _, file := range scanned {
		if !files.IsRemote(file.Path) {
			local = append(local, file.SourceFile)
		}
	}
	return source.Check(ctx, local)
}

// pruneSource drops what is proved to hold no match: files by their paths, and then row groups by their footers.
func (d *Dataset) pruneSource(ctx context.Context, files []manifest.SourceFile, filter Filter) (parts []sourcePart, err error) {
	files = slices.DeleteFunc(slices.Clone(files), func(f manifest.SourceFile) bool { return f.Rows() == 0 })
	byFile := d.fileLevel(files)
	verdicts, err := judgeAll(ctx, filter.test(), byFile)
	if err != nil {
		return nil, err
	}
	var boundary []manifest.SourceFile
	for i, v := range verdicts {
		if v.inside(byFile.rows[i]) {
			parts = append(parts, wholeFile(files[i]))
		} else if !v.outside() {
			boundary = append(boundary, files[i])
		}
	}
	if len(boundary) == 0 {
		return parts, nil
	}

	if verdicts, err = d.judgeRowGroups(ctx, filter.test(), boundary); err != nil {
		return nil, err
	}
	for _, file := range boundary {
		part := sourcePart{file: file}
		for group, rows := range file.RowGroups {
			if !verdicts[group].outside() {
				part.groups, part.rows = append(part.groups, group), part.rows+rows
			}
		}
		if verdicts = verdicts[len(file.RowGroups):]; part.rows > 0 {
			parts = append(parts, part)
		}
	}
	return parts, nil
}

package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

// shape is some files that hold the same of a dataset's columns, in the same types.
type shape struct {
	// stored has a type for each of the dataset's columns, which is NULL for one that the files lack.
	stored []types.Type
	files  []File
}

// shapes sorts a request's files. It returns nil if they all hold the dataset's columns as they are.
func (r *Request) shapes() (shapes []*shape) {
	if r.Stored || len(r.Manifest.Source.Shapes) == 0 {
		return nil
	}
	byName := map[string]*shape{}
	for _, file := range r.Files {
		if byName[file.Shape] == nil {
			stored := source.StoredTypes(r.Manifest, file.SourceFile)
			i := slices.IndexFunc(shapes, func(s *shape) bool { return slices.EqualFunc(s.stored, stored, types.Type.Equal) })
			if i < 0 {
				i, shapes = len(shapes), append(shapes, &shape{stored: stored})
			}
			byName[file.Shape] = shapes[i]
		}
		byName[file.Shape].files = append(byName[file.Shape].files, file)
	}
	// NULL may be a column's type, and yet mean that the files lack it.
	holds := func(t types.Type, c types.Column) bool { return t.Equal(c.Type) && t.ID != types.Null }
	if len(shapes) == 1 && slices.EqualFunc(shapes[0].stored, r.Manifest.Columns, holds) {
		return nil
	}
	return shapes
}

// openShapes reads each shape's files in their own types and casts the values afterwards, so that no filter is ever
// held against the statistics or the Bloom filter of another type.
func (s *Scanner) openShapes(ctx context.Context, conn *duck.Conn, r Request, shapes []*shape) (query string, release func()) {
	selects, releases := make([]string, len(shapes)), make([]func(), len(shapes))
	pathColumn := unusedName("weft_path", r.Manifest.Columns)
	for i, shape := range shapes {
		own := Request{Manifest: &manifest.Manifest{Source: r.Manifest.Source}, Files: shape.files, Positions: r.Positions}
		var selected []string
		for j, c := range r.Manifest.Columns {
			stored := shape.stored[j]
			if stored.ID != types.Null {
				own.Manifest.Columns = append(own.Manifest.Columns, types.Column{Name: c.Name, Type: stored})
			}
			if !source.CannotFail(stored, c.Type) {
				own.pathColumn = pathColumn
			}
			selected = append(selected, source.ReadAs(stored, c, pathColumn)+" AS "+types.QuoteName(c.Name))
		}
		for _, name := range r.Positions {
			selected = append(selected, types.QuoteName(name))
		}
		// DuckDB cannot read no columns.
		if len(own.Manifest.Columns) == len(r.Manifest.Source.HiveKeys) {
			own.pathColumn = pathColumn
		}
		query, releases[i] = s.openAlike(ctx, conn, own)
		selects[i] = fmt.Sprintf("SELECT %s FROM (%s)", strings.Join(selected, ", "), query)
	}
	return strings.Join(selects, " UNION ALL "), func() {
		for _, release := range releases {
			release()
		}
	}
}

func unusedName(name string, columns []types.Column) string {
	for types.Find(columns, name) >= 0 {
		name += "_"
	}
	return name
}

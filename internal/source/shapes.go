package source

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// schema is shared by the files that have it. Its name is their Shape.
type schema struct {
	name    string
	columns []types.Column
}

// newSchema names columns by what they are, so that a file is listed alike whatever was listed with it or before it.
func newSchema(columns []types.Column) *schema {
	digest := sha256.New()
	for _, c := range columns {
		fmt.Fprintf(digest, "%q %s\n", c.Name, c.Type)
	}
	return &schema{base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:9]), columns}
}

// StoredTypes gives the type in which a file yields each of a dataset's columns, which is NULL for one that it lacks.
func StoredTypes(m *manifest.Manifest, file manifest.SourceFile) []types.Type {
	shape, known := m.Source.Shapes[file.Shape]
	byName := make(map[string]types.Type, len(shape))
	for _, c := range shape {
		byName[types.FoldName(c.Name)] = c.Type
	}
	// Text has no types of its own, and is parsed as whatever is asked for.
	text := formatNamed(m.Source.Format).text
	stored := make([]types.Type, len(m.Columns))
	for i, c := range m.Columns {
		switch t, has := byName[types.FoldName(c.Name)]; {
		case !known || has && text || IsHiveKey(m, c):
			stored[i] = c.Type
		case has:
			stored[i] = t
		default:
			stored[i] = types.Of(types.Null)
		}
	}
	return stored
}

package scan

import (
	"context"
	"fmt"
	"strings"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// openDrifted reads stored files with the columns that they have, and gives them as the dataset has them now.
func (s *Scanner) openDrifted(ctx context.Context, conn *duck.Conn, r Request) (query string, release func()) {
	var selected []string
	for i, c := range r.Manifest.Columns {
		switch name := types.QuoteName(c.Name); {
		case i >= len(r.Built) || r.Built[i].Type.ID == types.Null:
			selected = append(selected, fmt.Sprintf("CAST(NULL AS %s) AS %s", c.Type, name))
		case r.Built[i].Type.Equal(c.Type):
			selected = append(selected, name)
		default:
			selected = append(selected, fmt.Sprintf("CAST(%s AS %s) AS %[1]s", name, c.Type))
		}
	}
	for _, name := range r.Positions {
		selected = append(selected, types.QuoteName(name))
	}
	r.Manifest, r.Built = &manifest.Manifest{Name: r.Manifest.Name, Source: r.Manifest.Source, Columns: r.Built}, nil
	query, release = s.Open(ctx, conn, r)
	return "SELECT " + strings.Join(selected, ", ") + " FROM (" + query + ")", release
}

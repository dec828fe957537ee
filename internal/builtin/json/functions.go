// Package json gives PostgreSQL's meaning to json and jsonb.
package json

import "github.com/weftdb/weft/internal/builtin/def"

// Functions lists the package's definitions.
func Functions() []def.Function { return nil }

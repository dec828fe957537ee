// Package array gives PostgreSQL's meaning to arrays.
package array

import "github.com/weftdb/weft/internal/builtin/def"

// Functions lists the package's definitions.
func Functions() []def.Function { return nil }

// Package number gives PostgreSQL's meaning to numeric, arithmetic and the aggregates of numbers.
package number

import "github.com/weftdb/weft/internal/builtin/def"

// Functions lists the package's definitions.
func Functions() []def.Function { return nil }

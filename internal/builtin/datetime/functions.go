// Package datetime gives PostgreSQL's meaning to dates, times and intervals.
package datetime

import "github.com/weftdb/weft/internal/builtin/def"

// Functions lists the package's definitions.
func Functions() []def.Function { return nil }

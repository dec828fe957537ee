// Package text gives PostgreSQL's meaning to strings, patterns and bytes.
package text

import "github.com/weftdb/weft/internal/builtin/def"

// Functions lists the package's definitions.
func Functions() []def.Function { return nil }

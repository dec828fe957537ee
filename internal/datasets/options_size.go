package datasets

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	sizeSyntax = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)\s*(?:([kmgt])i?)?(?:b|bytes?)?$`)
	// sizeUnits go up by 1024, as PostgreSQL's do.
	sizeUnits = []string{"B", "kB", "MB", "GB", "TB"}
)

// parseSize gives 0 for text that is no size.
func parseSize(text string) float64 {
	match := sizeSyntax.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	number, err := strconv.ParseFloat(match[1], 64)
	if err != nil {
		return 0
	}
	if unit := match[2]; unit != "" {
		number *= float64(int64(1024) << (10 * strings.Index("kmgt", unit)))
	}
	return number
}

// spellSize is exact, in the largest unit that divides the size.
func spellSize(bytes int64) string {
	unit := 0
	for ; bytes%1024 == 0 && unit < len(sizeUnits)-1; unit++ {
		bytes /= 1024
	}
	return strconv.FormatInt(bytes, 10) + sizeUnits[unit]
}

package functions

import (
	"math"
	"strconv"
	"time"

	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// sumText spells a sum as a numeric, the one type that can hold the sums of all columns.
func sumText(t types.Type, sum summary.Sum) string {
	if !t.IsFloat() {
		return string(pgvalue.AppendText(nil, types.DecimalOf(types.DecimalDigits, t.Scale), sum.Integer(), time.UTC))
	}
	x := sum.Real()
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return string(pgvalue.AppendText(nil, types.Of(types.Double), x, time.UTC))
	}
	// Adding 0 turns -0, which a numeric does not have, into 0.
	return strconv.FormatFloat(x+0, 'f', -1, 64)
}

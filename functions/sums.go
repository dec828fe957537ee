package functions

import (
	"math"
	"strconv"
	"time"

	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

const decimalDigits = 38

// sumText spells a sum as a numeric, the one type that can hold the sums of all columns.
func sumText(t types.Type, sum summary.Sum) string {
	if !t.IsFloat() {
		return string(pgvalue.AppendText(nil, types.DecimalOf(decimalDigits, t.Scale), sum.Integer(), time.UTC))
	}
	x := sum.Real()
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return string(pgvalue.AppendText(nil, types.Of(types.Double), x, time.UTC))
	}
	return strconv.FormatFloat(x+0, 'f', -1, 64)
}

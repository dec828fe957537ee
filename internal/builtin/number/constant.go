package number

import (
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// exactValue reads a constant that is not a float, unless a cast would round it or refuse it.
func exactValue(e def.Expr) (number, bool) {
	n, err := numeric.Parse(e.Spelling())
	switch {
	case err != nil || e.Type.ID == types.Numeric:
		return n, err == nil
	case !e.Type.IsExact() || n.Scale() > e.Type.Scale:
		return n, false
	case e.Type.IsInteger():
		whole, fits := n.Int()
		return n, fits && holds(e.Type, whole)
	}
	n, err = n.Fit(e.Type.Precision, e.Type.Scale)
	return n, err == nil
}

// floatValue reads a constant float.
func floatValue(e def.Expr) (float64, bool) {
	f, err := strconv.ParseFloat(e.Spelling(), bitsOf(e.Type))
	return f, err == nil && e.Type.IsFloat()
}

// exactConstant is a bare literal if DuckDB would read that as a DECIMAL. So a whole number ends in a point.
func exactConstant(n number) def.Expr {
	text, precision := n.String(), max(n.Digits(), n.Scale()+1)
	if !n.IsFinite() || precision > types.DecimalDigits {
		return def.Literal(text, numericType)
	}
	if n.Scale() == 0 {
		text += "."
	}
	return asNumeric(def.Expr{Node: pgtree.Number(text), Type: types.DecimalOf(precision, n.Scale())})
}

// integerConstant has a cast, since DuckDB gives a bare integer the type of whatever it meets.
func integerConstant(n int64, t types.Type) def.Expr {
	return def.Held(def.Expr{Node: pgtree.Int(n)}, t)
}

func floatConstant(f float64, t types.Type) def.Expr {
	return def.Literal(strconv.FormatFloat(f, 'g', -1, bitsOf(t)), t)
}

// bare drops the cast of a constant that is beside a value of the same type, since the planner knows a factor only as a bare literal.
func bare(e def.Expr) def.Expr {
	if n, known := exactValue(e); known {
		whole, _ := n.Int()
		e.Node = pgtree.Int(whole)
	} else if f, known := floatValue(e); known && e.Type.ID == types.Double && f != 0 && !math.IsInf(f, 0) && !math.IsNaN(f) {
		// DuckDB converts so short a decimal exactly.
		if text := strconv.FormatFloat(f, 'f', -1, 64); len(strings.TrimPrefix(text, "-")) <= floatDigits {
			e.Node = pgtree.Number(text)
		}
	}
	return e
}

func isConstant(e def.Expr) bool { return e.Spelling() != "" }

// asNumeric names an exact number numeric, with no precision that a client could see.
func asNumeric(e def.Expr) def.Expr {
	if e.Type.Modifiers, e.Type.As = nil, "numeric"; e.Type.ID == types.Numeric {
		e.Type.As = ""
	}
	return e
}

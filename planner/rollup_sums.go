package planner

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

// mostCancellation bounds how much larger the parts of a float sum may be than the whole. The sums of two
// times have rounded away digits that the sum of their differences would keep.
const mostCancellation = 1000

// largestSum is that of DECIMAL(38), and nearly that of HUGEINT.
var largestSum = new(big.Int).Exp(big.NewInt(10), big.NewInt(38), nil)

func powerOfTen(n int) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil))
}

// weightsOf gives what each term's unscaled sum is multiplied by in the measure's own.
func (p *partials) weightsOf(m *measure) []*big.Rat {
	for _, term := range m.terms[len(m.weights):] {
		weight := new(big.Rat).Mul(term.factor, powerOfTen(m.typ.Scale))
		if term.field >= 0 {
			weight.Quo(weight, powerOfTen(p.Dataset.fields[term.field].Type.Scale))
		}
		m.weights = append(m.weights, weight)
	}
	return m.weights
}

func (p *partials) sumOf(each *partial, field int) summary.Sum {
	return each.stats[slices.Index(p.fields, field)].Sum
}

// sum returns a measure's sum as sumType holds it, or nil if it cannot.
func (p *partials) sum(m *measure, each *partial, count int64) any {
	switch {
	case m.plain() && m.typ.IsFloat():
		return p.sumOf(each, m.terms[0].field).Real()
	case m.typ.IsFloat():
		return p.realSum(m, each, count)
	}
	whole := new(big.Int)
	if m.plain() {
		whole = p.sumOf(each, m.terms[0].field).Integer()
	}
	for i := 0; i < len(m.terms) && !m.plain(); i++ {
		part, weight, field := big.NewInt(count), p.weightsOf(m)[i], m.terms[i].field
		if !weight.IsInt() || field >= 0 && p.Dataset.fields[field].Type.IsFloat() {
			return nil
		}
		if field >= 0 {
			part = p.sumOf(each, field).Integer()
		}
		whole.Add(whole, part.Mul(part, weight.Num()))
	}
	if whole.CmpAbs(largestSum) >= 0 {
		return nil
	}
	return whole
}

func (p *partials) realSum(m *measure, each *partial, count int64) any {
	total, magnitude := new(big.Rat), new(big.Rat)
	for i, term := range m.terms {
		part := big.NewRat(count, 1)
		switch {
		case term.field < 0:
		case !p.Dataset.fields[term.field].Type.IsFloat():
			part.SetInt(p.sumOf(each, term.field).Integer())
		case part.SetFloat64(p.sumOf(each, term.field).Real()) == nil:
			return nil
		}
		total.Add(total, part.Mul(part, p.weightsOf(m)[i]))
		magnitude.Add(magnitude, part.Abs(part))
	}
	rounded, _ := total.Float64()
	if parts, _ := magnitude.Float64(); math.Abs(rounded)*mostCancellation < parts {
		return nil
	}
	return rounded
}

// typeOfSum is the type of a measure that is not plain, or one that has the same sumType. It is the zero Type if DuckDB cannot bind it.
func (d *Dataset) typeOfSum(ctx context.Context, m *measure) (types.Type, error) {
	var used []types.Column
	for _, column := range d.columnsIn(m.expr) {
		used = append(used, d.Manifest.Columns[column])
	}
	// Columns of one type keep their scale when they are only added and subtracted.
	onlyColumns := len(used) > 0 && !pgtree.Contains[*pg.Node_AConst](m.expr) && !pgtree.Contains[*pg.Node_TypeCast](m.expr) && slices.Max(m.fields()) < len(d.Manifest.Columns)
	if onlyColumns && !slices.ContainsFunc(used, func(c types.Column) bool { return !c.Type.Equal(used[0].Type) }) {
		return used[0].Type, nil
	}
	if len(used) == 0 {
		used = d.Manifest.Columns[:1]
	}
	columns, _, err := d.evaluate(ctx, fmt.Sprintf("SELECT %s FROM (%s)", m.sql, types.ShapeSQL(used)))
	if len(columns) != 1 {
		return types.Type{}, err
	}
	return columns[0].Type, nil
}

package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// sql selects the keys and states of the summarized rows and of the scanned ones. It returns ""
// if a sum is too large for DuckDB's type, which a scan then reports in its own words, or too inexact.
func (p *partials) sql(plans []*Plan) (string, error) {
	var lent []types.Column
	var fromLent, fromScan, groups []string
	for _, field := range p.keyFields {
		lent = append(lent, p.Dataset.fields[field])
		if !ordinal.Ordered(p.Dataset.fields[field].Type) {
			// Such a field is known only where it is NULL, and a nested type cannot be lent.
			lent[len(lent)-1].Type = types.Of(types.Boolean)
		}
	}
	for i, key := range p.keys {
		ofFields, err := sql.ToDuck(key.term.expr)
		if err != nil {
			return "", err
		}
		ofColumns, err := sql.ToDuck(key.expr)
		if err != nil {
			return "", err
		}
		fromLent, fromScan, groups = append(fromLent, ofFields+" AS "+types.QuoteName(key.name)), append(fromScan, ofColumns), append(groups, fmt.Sprint(i+1))
		// GROUP BY merges 0 with -0, and a day with 24 hours, which an expression of the key may tell apart.
		if field := p.fieldOf(key.term.expr); field >= 0 && p.Dataset.fields[field].Type.IsFloat() {
			groups = append(groups, "signbit("+ofColumns+")")
		} else if field >= 0 && p.Dataset.fields[field].Type.ID == types.Interval {
			groups = append(groups, "CAST("+ofColumns+" AS VARCHAR)")
		}
	}
	for _, m := range append([]*measure{&p.rowCount}, p.measures...) {
		for _, s := range m.states {
			t, scanned := m.column(s)
			lent = append(lent, types.Column{Name: m.name + string(s), Type: t})
			fromLent, fromScan = append(fromLent, types.QuoteName(m.name+string(s))), append(fromScan, scanned)
		}
	}
	rows := make([][]any, len(p.list))
	for i, each := range p.list {
		if rows[i] = p.row(each); rows[i] == nil {
			return "", nil
		}
	}

	query := "SELECT " + strings.Join(fromLent, ", ") + " FROM " + p.retyped(p.Lend(lent, rows))
	for _, plan := range plans {
		if !plan.Scans() {
			continue
		}
		from, err := plan.FromSQL()
		if err != nil {
			return "", err
		}
		// With no keys, a scan that finds nothing would still give a row.
		grouping := " HAVING count(*) > 0"
		if len(groups) > 0 {
			grouping = " GROUP BY " + strings.Join(groups, ", ")
		}
		query += " UNION ALL SELECT " + strings.Join(fromScan, ", ") + " " + from + grouping
	}
	return query, nil
}

// retyped gives their types back to the key fields that were lent without them.
func (p *partials) retyped(lent string) string {
	var replaced []string
	for _, field := range p.keyFields {
		if f := p.Dataset.fields[field]; !ordinal.Ordered(f.Type) {
			replaced = append(replaced, fmt.Sprintf("CAST(NULL AS %s) AS %s", f.Type, types.QuoteName(f.Name)))
		}
	}
	if replaced == nil {
		return lent
	}
	return fmt.Sprintf("(SELECT * REPLACE (%s) FROM %s)", strings.Join(replaced, ", "), lent)
}

// column returns a state's type, and the SQL that computes it in a scan.
func (m *measure) column(s state) (types.Type, string) {
	switch s {
	case countState:
		if m.sql == "" {
			return types.Of(types.BigInt), "count(*)"
		}
		return types.Of(types.BigInt), "count(" + m.sql + ")"
	case sumState:
		return m.sumType(), "sum(" + m.sql + ")"
	case meanState:
		return types.Of(types.Double), "avg(" + m.sql + ")"
	case squaresState:
		return types.Of(types.Double), fmt.Sprintf("var_pop(%s) * count(%[1]s)", m.sql)
	}
	return m.typ, string(s) + "(" + m.sql + ")"
}

// row is nil if a sum does not fit.
func (p *partials) row(each *partial) []any {
	var row []any
	for k, key := range each.keys {
		if row = append(row, nil); key.value != nil {
			row[k] = ordinal.Decode(p.Dataset.fields[p.keyFields[k]].Type, *key.value)
		}
	}
	row = append(row, each.rows)
	for _, m := range p.measures {
		first := &summary.Stats{Rows: each.rows}
		if fields := m.fields(); len(fields) > 0 {
			first = &each.stats[slices.Index(p.fields, fields[0])]
		}
		for _, s := range m.states {
			var value any
			switch {
			case s == countState:
				value = first.Count()
			case first.Count() == 0:
			case s == sumState:
				if value = p.sum(m, each, first.Count()); value == nil {
					return nil
				}
			case s == minState:
				value = ordinal.Decode(m.typ, first.Min)
			case s == maxState:
				value = ordinal.Decode(m.typ, first.Max)
			case s == meanState:
				value = first.Mean(m.typ)
			default:
				value = first.Spread(m.typ)
			}
			row = append(row, value)
		}
	}
	return row
}

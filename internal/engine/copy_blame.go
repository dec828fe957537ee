package engine

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcopy"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/sql"
)

const shownBytes = 100

// locate says where in the input an error arose.
func (l *load) locate(err error, at pgcopy.Place) error {
	if at.Line == 0 {
		return err
	}
	where := fmt.Sprintf("COPY %s, line %d", l.copy.Relation.Relname, at.Line)
	if at.Column != "" {
		where += ", column " + at.Column
	}
	if at.Text != "" {
		where += `: "` + shorten(at.Text, shownBytes) + `"`
	}
	return errs.Within(err, where)
}

// spellConversions is done beforehand, since a failure leaves the session's DuckDB connection of no use.
func (l *load) spellConversions() error {
	for _, c := range l.columns {
		expr := pgtree.Column(c.Name)
		if _, err := l.lowerScalar(expr, l.inputs, &c.Type); err != nil {
			return err
		}
		text, err := sql.ToDuck(pgtree.Cast(expr, c.Type.String()))
		if err != nil {
			return err
		}
		l.conversions = append(l.conversions, text)
	}
	return nil
}

// blame finds the line that a batch failed on, which DuckDB does not tell.
func (l *load) blame(failure error) error {
	e := errs.From(explainFailure(failure)).At(0)
	switch {
	case strings.HasPrefix(e.Code, "22"):
		if at, err := l.findBadValue(); errs.Has(err, e.Code) {
			return l.locate(err, at)
		}
	case e.Code == errs.NotNullViolation && l.copy.WhereClause == nil:
		for i, c := range l.columns {
			isNamed := strings.HasSuffix(e.Message, "."+c.Name) || strings.Contains(e.Message, fmt.Sprintf("column %q", c.Name))
			if row := slices.IndexFunc(l.rows, func(row []any) bool { return row[i] == nil }); isNamed && row >= 0 {
				return l.locate(e, pgcopy.Place{Line: l.lines[row]})
			}
		}
	}
	return errs.Within(e, "COPY "+l.copy.Relation.Relname+", "+l.describeLines())
}

// findBadValue converts fewer and fewer rows on another connection. It returns the first value's error, if any fails.
func (l *load) findBadValue() (at pgcopy.Place, failure error) {
	conn, err := l.conn.Aside(l.ctx, l.Location().String())
	if err != nil {
		return at, nil
	}
	convert := func(rows [][]any, conversions ...string) error {
		from, release := conn.Lend(l.inputs, rows)
		defer release()
		_, err := conn.All(l.ctx, "SELECT max(hash("+strings.Join(conversions, ", ")+")) FROM "+from)
		return err
	}
	good := 0
	row := sort.Search(len(l.rows), func(last int) bool {
		failed := convert(l.rows[good:last+1], l.conversions...) != nil
		if !failed {
			good = last + 1
		}
		return failed
	})
	for i := 0; i < len(l.columns) && row < len(l.rows); i++ {
		if err := convert(l.rows[row:row+1], l.conversions[i]); err != nil {
			text, _ := l.rows[row][i].(string)
			return pgcopy.Place{Line: l.lines[row], Column: l.columns[i].Name, Text: text}, err
		}
	}
	return at, nil
}

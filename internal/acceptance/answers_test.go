package acceptance

import (
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/pgwire"
)

// query is plain SQL in which $T is the dataset d, or the table plain that has the same rows.
type query struct {
	text string
	args []string
	// ordered is set if ORDER BY leaves no ties.
	ordered bool
	// rounded has the columns that are float sums, by position.
	rounded map[int]rounding
}

// rounding is how far a float may be off, beyond its own last digits. For a variance it is that of the root.
type rounding struct {
	slack   float64
	squared bool
	// spread is set for a variance or its root, which on a dataset has a double's digits even as a numeric.
	spread bool
}

func (q query) on(relation string) string { return strings.ReplaceAll(q.text, "$T", relation) }

type answer struct {
	fields []pgwire.Field
	rows   [][]any
}

// answerOf prepares a query that has parameters, and sends any other as a simple one.
func (l *lab) answerOf(q query, relation string) (answer, error) {
	if len(q.args) == 0 {
		statements, err := l.session.Parse(l.Context(), q.on(relation))
		must.Check(l, err)
		return l.execute(statements[0], nil)
	}
	prepared, err := l.session.Prepare(l.Context(), q.on(relation), nil)
	if err != nil {
		l.session.Fail()
		return answer{}, err
	}
	var args []pgwire.Arg
	for i, text := range q.args {
		args = append(args, pgwire.Arg{OID: prepared.ParamOIDs[i], Text: text})
	}
	return l.execute(prepared.Statement, args)
}

func (l *lab) execute(statement pgwire.Statement, args []pgwire.Arg) (a answer, err error) {
	result, err := l.session.Execute(l.Context(), statement, args)
	if err == nil {
		a.fields = slices.Clone(result.Fields())
		for i, field := range a.fields {
			// DuckDB names a column by its text, in which a subquery has d or plain.
			if strings.Contains(field.Name, "SELECT ") {
				a.fields[i].Name = "?column?"
			}
		}
		for err == nil {
			var rows [][]any
			rows, err = result.Next()
			a.rows = append(a.rows, rows...)
		}
		if errors.Is(err, io.EOF) {
			err = nil
		}
		err = errors.Join(err, result.Close())
	}
	if err != nil {
		l.session.Fail()
	}
	return a, err
}

// difference is "" if two answers are the same.
func (q query) difference(got, want answer) string {
	if !reflect.DeepEqual(got.fields, want.fields) {
		return fmt.Sprintf("the columns are %v, want %v", got.fields, want.fields)
	}
	if len(got.rows) != len(want.rows) {
		return fmt.Sprintf("there are %d rows, want %d", len(got.rows), len(want.rows))
	}
	gotRows, wantRows := q.spell(got), q.spell(want)
	for i, g := range gotRows {
		same := g.exact == wantRows[i].exact
		for column, r := range q.rounded {
			same = same && r.allows(g.row[column], wantRows[i].row[column])
		}
		if !same {
			return fmt.Sprintf("a row is %v, want %v", g.row, wantRows[i].row)
		}
	}
	return ""
}

type spelledRow struct {
	row []any
	// exact spells the values that may not differ at all.
	exact string
}

func (q query) spell(a answer) (rows []spelledRow) {
	for _, row := range a.rows {
		var exact strings.Builder
		for column, value := range row {
			if _, rounded := q.rounded[column]; !rounded {
				exact.WriteString(groupName(value) + "|")
			}
		}
		rows = append(rows, spelledRow{row, exact.String()})
	}
	if !q.ordered {
		slices.SortFunc(rows, func(a, b spelledRow) int { return strings.Compare(a.exact, b.exact) })
	}
	return rows
}

func (r rounding) allows(got, want any) bool {
	x, gotFloat := r.float(got)
	y, wantFloat := r.float(want)
	if !gotFloat || !wantFloat {
		return groupName(got) == groupName(want)
	}
	// An exact variance or root is rounded to PostgreSQL's scale, which may be 0.
	if digits, isNumeric := want.(string); isNumeric {
		if _, fraction, _ := strings.Cut(digits, "."); math.Abs(x-y) <= math.Pow10(-len(fraction))/2 {
			return true
		}
	}
	if r.squared {
		x, y = math.Sqrt(x), math.Sqrt(y)
	}
	if _, single := want.(float32); single {
		r.slack += math.Abs(y) / (1 << 23)
	}
	return near(x, y, r.slack)
}

func (r rounding) float(value any) (float64, bool) {
	switch v := value.(type) {
	case float32:
		return float64(v), true
	case string:
		x, err := strconv.ParseFloat(v, 64)
		return x, err == nil && r.spread
	}
	x, isFloat := value.(float64)
	return x, isFloat
}

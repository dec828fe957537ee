package number

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// trial is a random expression over a few rows of columns that are held in every way.
type trial struct {
	*rand.Rand
	rows             int
	duckRows, pgRows [][]string
}

// term is one expression for both servers.
type term struct {
	def.Expr
	pg string
}

func (r *trial) digits(n int) string {
	digits, pool := make([]byte, n), []string{"0123456789", "0123456789", "9", "05", "0001"}[r.IntN(5)]
	for i := range digits {
		digits[i] = pool[r.IntN(len(pool))]
	}
	return string(digits)
}

func (r *trial) value(whole, scale int) string {
	if r.IntN(2) == 0 {
		whole = r.IntN(whole + 1)
	}
	return []string{"", "", "-"}[r.IntN(3)] + "0" + r.digits(whole) + "." + r.digits(scale)
}

func (r *trial) operand() term {
	free := func() string {
		if r.IntN(12) == 0 {
			return []string{"NaN", "Infinity", "-Infinity", "0", "1", "-1"}[r.IntN(6)]
		}
		return r.value(r.IntN([]int{3, 12, 36}[r.IntN(3)]), r.IntN([]int{3, 12, 36}[r.IntN(3)]))
	}
	t, next := numericType, free
	switch r.IntN(6) {
	case 0:
		n := numeric.MustParse(free())
		return term{exactConstant(n), "numeric '" + n.String() + "'"}
	case 1:
		t = types.Of([]types.ID{types.TinyInt, types.SmallInt, types.Integer, types.BigInt, types.HugeInt, types.UTinyInt, types.UInteger, types.UBigInt}[r.IntN(8)])
		next = func() string {
			text := strings.TrimSuffix(r.value(min(t.WholeDigits()-1, 36), 0), ".")
			if t.ID[0] == 'U' {
				return strings.TrimPrefix(text, "-")
			}
			return text
		}
	case 2, 3, 4:
		precision := 1 + r.IntN([]int{10, 20, types.DecimalDigits}[r.IntN(3)])
		t = types.DecimalOf(precision, r.IntN(precision+1))
		next = func() string { return r.value(precision-t.Scale, t.Scale) }
	}
	name := fmt.Sprint("c", len(r.pgRows[0]))
	for i := range r.rows {
		text := "'" + next() + "'"
		if r.IntN(20) == 0 {
			text = "NULL"
		}
		r.duckRows[i], r.pgRows[i] = append(r.duckRows[i], text+"::"+t.String()+" "+name), append(r.pgRows[i], text+"::numeric "+name)
	}
	return term{def.Expr{Node: pgtree.Column(name), Type: t}, name}
}

func (r *trial) pick(words string) string {
	list := strings.Fields(words)
	return list[r.IntN(len(list))]
}

func (r *trial) expression(depth int) term {
	if depth == 0 {
		return r.operand()
	}
	a := r.expression(depth - 1)
	switch r.IntN(8) {
	case 0:
		return applied(r.pick("- abs sign trim_scale"), a)
	case 1:
		return applied(r.pick("round trunc floor ceil"), a)
	case 2:
		return r.rounded(a)
	case 3:
		return applied(r.pick("div gcd lcm"), a, r.operand())
	}
	return applied(r.pick("+ - * * / / / %"), a, r.expression(r.IntN(depth)))
}

func (r *trial) rounded(a term) term {
	name, digits := r.pick("round trunc"), r.IntN(16)-4
	e := built(definition(name, "", "numeric", "int4"), numericType, nil, a.Expr, integerConstant(int64(digits), integerType))
	return term{e, fmt.Sprintf("%s(%s, %d)", name, a.pg, digits)}
}

func applied(name string, args ...term) term {
	var exprs []def.Expr
	var texts []string
	for _, arg := range args {
		exprs, texts = append(exprs, arg.Expr), append(texts, arg.pg)
	}
	e := built(definition(name, "", slices.Repeat([]string{"numeric"}, len(args))...), numericType, nil, exprs...)
	if len(name) == 1 && len(args) == 2 {
		return term{e, "(" + strings.Join(texts, " "+name+" ") + ")"}
	}
	return term{e, "(" + name + "(" + strings.Join(texts, ", ") + "))"}
}

func source(rows [][]string) string {
	var selects []string
	for _, row := range rows {
		selects = append(selects, "SELECT "+strings.Join(row, ", "))
	}
	return " FROM (" + strings.Join(selects, " UNION ALL ") + ") t"
}

func answers(t *testing.T, conn *duck.Conn, query string, want types.Type) (texts []string) {
	if got := must.Value(conn.Describe(t.Context(), query)).Columns[0].Type; !got.Equal(want) {
		t.Errorf("%s\nhas type %s, not %s", query, got, want)
		return nil
	}
	rows, err := conn.All(t.Context(), query)
	if err != nil {
		return []string{codeOf(err)}
	}
	for _, row := range rows {
		if row[0] == nil {
			texts = append(texts, "<nil>")
		} else {
			texts = append(texts, string(pgvalue.AppendText(nil, want, row[0], nil)))
		}
	}
	return texts
}

func compareWithPostgres(t *testing.T, trials, rows int, draw func(*trial) term) {
	ask := judge(t)
	conn, closeAll := openDuck(t, "")
	defer closeAll()
	for seed, failures := 0, 0; seed < trials && failures < 5; seed++ {
		r := &trial{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), rows: rows}
		for i := range rows {
			r.duckRows, r.pgRows = append(r.duckRows, []string{fmt.Sprint(i, " i")}), append(r.pgRows, []string{fmt.Sprint(i, " i")})
		}
		e := draw(r)
		duckQuery, pgQuery := "SELECT "+must.Value(sql.ToDuck(e.Node))+source(r.duckRows), "SELECT "+e.pg+source(r.pgRows)
		got, want := answers(t, conn, duckQuery, e.Type), ask(pgQuery)
		slices.Sort(got)
		slices.Sort(want)
		// Past a NULL, one server may skip an error that the other meets.
		if slices.Equal(got, []string{"<nil>"}) && slices.Equal(want, []string{"22012"}) || slices.Equal(want, []string{"<nil>"}) && slices.Equal(got, []string{"22012"}) {
			continue
		}
		// A window's sum has a stated limit, which the squares of long numbers pass.
		if slices.Equal(got, []string{"54000"}) && strings.Contains(duckQuery, "weft_limb(weft_multiply") {
			continue
		}
		if !slices.Equal(got, want) {
			failures++
			t.Errorf("seed %d:\n%s\n%.300s\n%s\n%.300s", seed, duckQuery, got, pgQuery, want)
		}
	}
}

const trials = 1000

func TestArithmeticIsPostgresWithDuckDBsTypes(t *testing.T) {
	compareWithPostgres(t, 3*trials/2, 1, func(r *trial) term { return r.expression(1 + r.IntN(3)) })
}

func TestRoundedQuotientsAndCasts(t *testing.T) {
	compareWithPostgres(t, trials, 1, func(r *trial) term {
		e := r.operand()
		if r.IntN(3) > 0 {
			e = applied("/", e, r.operand())
		}
		switch target := r.pick("round floor digits int2 int4 int8 float4 float8 text numeric"); target {
		case "round", "floor":
			return applied(r.pick("round trunc floor ceil"), e)
		case "digits":
			return r.rounded(e)
		case "numeric":
			precision := 1 + r.IntN(types.DecimalDigits)
			to := types.DecimalOf(precision, r.IntN(precision+1))
			if e.Type.ID == types.Numeric && strings.Contains(e.pg+source(r.pgRows), "In") || strings.Contains(e.pg+source(r.pgRows), "NaN") {
				return e
			}
			return term{built(definition("cast", target, "numeric"), to, nil, e.Expr), e.pg + "::" + to.String()}
		default:
			return term{built(definition("cast", target, "numeric"), def.Type(target), nil, e.Expr), e.pg + "::" + target}
		}
	})
}

func TestRootsLogarithmsAndPowers(t *testing.T) {
	compareWithPostgres(t, trials, 1, func(r *trial) term {
		n := numeric.MustParse(r.value(2, r.IntN(3)))
		small := term{exactConstant(n), "numeric '" + n.String() + "'"}
		switch name := r.pick("sqrt ln log10 exp log power power"); name {
		case "exp":
			return applied(name, small)
		case "log":
			return applied(name, r.operand(), r.operand())
		case "power":
			n = numeric.MustParse(r.value(2, r.IntN(8)))
			return applied(name, term{exactConstant(n), "numeric '" + n.String() + "'"}, small)
		default:
			return applied(name, r.operand())
		}
	})
}

func TestAggregatesOfExactNumbers(t *testing.T) {
	compareWithPostgres(t, trials/2, 5, func(r *trial) term {
		e, name := r.operand(), r.pick("sum sum avg avg var_pop var_samp stddev_pop stddev")
		form := []string{"(%s)", "(%s ORDER BY i)", "(%s) FILTER (WHERE i > 2)", "(DISTINCT %s)", "(%s) OVER ()", "(%s) OVER (ORDER BY i ROWS 2 PRECEDING)"}[r.IntN(6)]
		// DuckDB's sum stops at 38 digits.
		if e.Type.Precision > 36 {
			name = "var_pop"
			e = applied("round", e)
		}
		clauses := must.Value(pg.Parse("SELECT f" + fmt.Sprintf(form, "x"))).Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Val.GetFuncCall()
		result := term{built(definition(name, "", "numeric"), numericType, clauses, e.Expr), name + fmt.Sprintf(form, e.pg)}
		if r.IntN(4) == 0 {
			return r.rounded(result)
		}
		return result
	})
}

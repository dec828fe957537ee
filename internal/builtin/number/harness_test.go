package number

import (
	"errors"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

var definitions = Functions()

// definition finds an overload by its name, its parameters and, if that is not empty, its result.
func definition(name, result string, params ...string) *def.Function {
	return &definitions[slices.IndexFunc(definitions, func(f def.Function) bool {
		return f.Name == name && (result == "" || f.Result == result) &&
			slices.EqualFunc(f.Params, params, func(p def.Param, want string) bool { return p.Type == want })
	})]
}

func built(f *def.Function, result types.Type, clauses *pg.FuncCall, args ...def.Expr) def.Expr {
	return must.Value(f.Build(&def.Call{Function: f, Args: args, Result: result, Clauses: clauses, Lowerer: noDataset{}}))
}

type noDataset struct{ def.Lowerer }

func (noDataset) ReadsDataset() bool { return false }

func openDuck(t *testing.T, path string) (conn *duck.Conn, closeAll func()) {
	db := must.Value(duck.Open(path, map[string]string{"threads": "2"}))
	conn = must.Value(db.Connect())
	if err := Register(conn); err != nil {
		t.Fatal(err)
	}
	return conn, func() { conn.Close(); db.Close() }
}

// judge returns what gives PostgreSQL's first column as text, or its SQLSTATE.
func judge(t *testing.T) func(query string, params ...string) []string {
	conn := must.Value(pgconn.Connect(t.Context(), testenv.Postgres(t)))
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return func(query string, params ...string) (answers []string) {
		var values [][]byte
		for _, p := range params {
			values = append(values, []byte(p))
		}
		result := conn.ExecParams(t.Context(), query, values, nil, nil, nil).Read()
		if refusal, ok := errors.AsType[*pgconn.PgError](result.Err); ok {
			return []string{refusal.Code}
		}
		for _, row := range must.Value(result.Rows, result.Err) {
			if answers = append(answers, string(row[0])); row[0] == nil {
				answers[len(answers)-1] = "<nil>"
			}
		}
		return answers
	}
}

func codeOf(err error) string { return errs.From(err).Code }

package engine_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// TestParity runs each file of testdata/postgres on PostgreSQL and on Weft, in both protocols, and
// compares names, types, values, tags and SQLSTATEs. A statement ends with a semicolon at the end of
// a line. A comment in it may say:
//
//	-- fails          PostgreSQL refuses it; without this, a refusal is a slip in the corpus
//	-- refused        PostgreSQL runs it, and Weft says that it does not support it
//	-- about          numbers may differ in their last digits, or by trailing zeros
//	-- bind a | NULL  the values of its parameters, whose types are compared too
func TestParity(t *testing.T) {
	judge := testenv.Postgres(t)
	for _, path := range must.Checked(filepath.Glob("testdata/postgres/*.sql"))(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".sql"), func(t *testing.T) {
			t.Parallel()
			for _, extended := range []bool{false, true} {
				if !t.Failed() {
					compareFile(t, path, judge, extended)
				}
			}
		})
	}
}

func TestTheCorpusIsLarge(t *testing.T) {
	statements := 0
	for _, path := range must.Checked(filepath.Glob("testdata/postgres/*.sql"))(t) {
		statements += strings.Count(string(must.Checked(os.ReadFile(path))(t)), ";\n")
	}
	if statements < 500 {
		t.Errorf("the corpus has %d statements", statements)
	}
}

func compareFile(t *testing.T, path, judge string, extended bool) {
	postgres := emptyDatabase(t, judge)
	weft := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	line := 0
	for statement := range strings.SplitAfterSeq(string(must.Checked(os.ReadFile(path))(t)), ";\n") {
		if line += strings.Count(statement, "\n"); strings.TrimSpace(statement) == "" {
			continue
		}
		want, got := outcomeOf(t, postgres, statement, extended), outcomeOf(t, weft, statement, extended)
		if strings.Contains(statement, "-- fails") != (want.code != "") {
			t.Errorf("%s:%d: PostgreSQL does not do as marked:\n%s\n%s", path, line, strings.TrimSpace(statement), want)
			continue
		}
		if strings.Contains(statement, "-- refused") {
			want = outcome{code: "0A000"}
		}
		if !want.matches(got, strings.Contains(statement, "-- about")) {
			t.Errorf("%s:%d (extended: %t):\n%s\n-- Weft\n%s\n-- PostgreSQL\n%s", path, line, extended, strings.TrimSpace(statement), got, want)
		}
	}
}

func emptyDatabase(t *testing.T, url string) *pgconn.PgConn {
	config := must.Checked(pgconn.ParseConfig(url))(t)
	admin := must.Checked(pgconn.ConnectConfig(t.Context(), config))(t)
	config = config.Copy()
	config.Database, config.RuntimeParams["TimeZone"] = "parity_"+strings.ToLower(rand.Text()), "UTC"
	must.Checked(admin.Exec(t.Context(), "CREATE DATABASE "+config.Database+" TEMPLATE template0 LOCALE 'C' ENCODING 'UTF8'").ReadAll())(t)
	conn := must.Checked(pgconn.ConnectConfig(t.Context(), config))(t)
	t.Cleanup(func() {
		ctx := context.Background()
		must.Check(t, conn.Close(ctx))
		must.Checked(admin.Exec(ctx, "DROP DATABASE "+config.Database+" WITH (FORCE)").ReadAll())(t)
		must.Check(t, admin.Close(ctx))
	})
	return conn
}

// outcome is what a client sees of one statement. Of an error, only the code is compared.
type outcome struct {
	code, message string
	heading       string
	rows          []string
}

func (o outcome) String() string {
	if o.code != "" {
		return "ERROR " + o.code + " " + o.message
	}
	return strings.Join(append([]string{o.heading}, o.rows[:min(len(o.rows), 20)]...), "\n")
}

var (
	bindings = regexp.MustCompile(`(?m)-- bind (.*)$`)
	// lastOrder matches an ORDER BY that no parenthesis closes, after those that are balanced have been removed.
	lastOrder, innermost = regexp.MustCompile(`(?i)ORDER\s+BY`), regexp.MustCompile(`\([^()]*\)`)
	numeral              = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]?\d+)?`)
)

func outcomeOf(t *testing.T, conn *pgconn.PgConn, statement string, extended bool) (o outcome) {
	var params [][]byte
	if bound := bindings.FindStringSubmatch(statement); bound != nil {
		for value := range strings.SplitSeq(bound[1], " | ") {
			if params = append(params, []byte(value)); value == "NULL" {
				params[len(params)-1] = nil
			}
		}
	}
	var err error
	if extended || params != nil {
		var described *pgconn.StatementDescription
		if described, err = conn.Prepare(t.Context(), "", statement, nil); err == nil {
			o.heading = fmt.Sprint(described.ParamOIDs, headingOf(described.Fields))
			err = o.read(conn.ExecPrepared(t.Context(), "", params, nil, nil))
		}
	} else {
		results := conn.Exec(t.Context(), statement)
		for results.NextResult() {
			_ = o.read(results.ResultReader())
		}
		err = results.Close()
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return outcome{code: refusal.Code, message: refusal.Message}
	}
	must.Check(t, err)
	for innermost.MatchString(statement) {
		statement = innermost.ReplaceAllString(statement, "")
	}
	if !lastOrder.MatchString(statement) {
		slices.Sort(o.rows)
	}
	return o
}

func headingOf(fields []pgconn.FieldDescription) (heading string) {
	for _, f := range fields {
		heading += fmt.Sprintf(" %s:%d", f.Name, f.DataTypeOID)
	}
	return heading
}

func (o *outcome) read(result *pgconn.ResultReader) error {
	o.heading += headingOf(result.FieldDescriptions())
	for result.NextRow() {
		var cells []string
		for _, value := range result.Values() {
			if cells = append(cells, string(value)); value == nil {
				cells[len(cells)-1] = "∅"
			}
		}
		o.rows = append(o.rows, strings.Join(cells, " | "))
	}
	tag, err := result.Close()
	o.heading += " " + tag.String()
	return err
}

func (o outcome) matches(other outcome, about bool) bool {
	return o.code == other.code && o.heading == other.heading && slices.EqualFunc(o.rows, other.rows, func(a, b string) bool {
		return a == b || about && numeral.ReplaceAllString(a, "#") == numeral.ReplaceAllString(b, "#") &&
			slices.EqualFunc(numeral.FindAllString(a, -1), numeral.FindAllString(b, -1), nearlyEqual)
	})
}

func nearlyEqual(a, b string) bool {
	x, _ := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return math.Abs(x-y) <= 1e-12*math.Abs(x)
}

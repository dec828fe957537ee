package sql_test

import (
	"testing"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/sql"
)

func FuzzParseAndPrint(f *testing.F) {
	for _, seed := range []string{
		`STRUCTURE DATASET weft.s."a" FROM 'x' PARTITION BY a AS b, (c, d + 1) WITH (wait = false, n -1)`,
		`CREATE OR REPLACE DATASET d FROM $$é$$; DROP DATASET IF EXISTS d CASCADE; CANCEL JOB 1 -- end`,
		`SELECT '{1,"a\\",NULL}'::int[], x = ANY('{{1},{2}}'), '\x00\001'::bytea, x'1f', 1e3::numeric, interval '1' day, a LIKE b ESCAPE c`,
		`WITH t AS (VALUES (1)) SELECT (a).*, f(n => 1) OVER w, (SELECT), trim(FROM a), a SIMILAR TO b FROM t, (VALUES (1)) v WINDOW w AS ()`,
		`COPY t (a) TO 'x' (FORMAT, a (b, c), d *, e 1.5); INSERT INTO t VALUES (U&'a' UESCAPE '!') RETURNING 1`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		statements, err := sql.Parse(text)
		if err != nil && errs.From(err).Position > utf8.RuneCountInString(text)+1 {
			t.Errorf("%v is placed past the end, at %d", err, errs.From(err).Position)
		}
		for _, s := range statements {
			if s.Tree.GetSelectStmt() != nil || s.Tree.GetInsertStmt() != nil || s.Tree.GetCopyStmt() != nil {
				sql.NameColumns(s.Tree)
				_, err = sql.ToDuck(s.Tree)
			}
		}
		if errs.Has(err, errs.Internal) {
			t.Error(err)
		}
	})
}

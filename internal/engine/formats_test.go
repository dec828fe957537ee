package engine_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

// makeNewer gives the last file that matches a later format, and returns its path.
func makeNewer(t *testing.T, pattern string) string {
	paths := must.Checked(filepath.Glob(pattern))(t)
	path := paths[len(paths)-1]
	must.Check(t, os.WriteFile(path, bytes.Replace(must.Checked(os.ReadFile(path))(t), []byte(`"format":1`), []byte(`"format":99`), 1), 0o666))
	return path
}

func wantRefusal(t *testing.T, code string, err error, name string) {
	t.Helper()
	if code != errs.FeatureNotSupported || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), "has format 99") {
		t.Errorf("got %v, want a refusal of %s", err, name)
	}
}

func wantNoStart(t *testing.T, dir, name string) {
	t.Helper()
	e, err := engine.Open(configIn(dir))
	if err == nil {
		t.Fatalf("it opened with a newer %s: %v", name, e.Close())
	}
	wantRefusal(t, errs.From(err).Code, err, name)
}

func TestANewerFileStopsTheStart(t *testing.T) {
	for _, file := range []string{"server-id", "weft.users", "store/.weft-store"} {
		dir := copyFixture(t, 1)
		wantNoStart(t, dir, makeNewer(t, dir+"/data/"+file))
	}
}

func TestANewerDefinitionStopsTheStart(t *testing.T) {
	for object, name := range map[string]string{"VIEW public.v": "view v", "TABLE public.t": "table t", "SEQUENCE public.s": "sequence s"} {
		dir := newFolder(t)
		s := startServer(t, configIn(dir))
		succeed(t, must.Checked(s.connect(t, "", nil))(t), "CREATE TABLE t (i int); CREATE VIEW v AS SELECT 1; CREATE SEQUENCE s")
		s.stop()
		db := must.Checked(duck.Open(dir+"/data/weft.duckdb", nil))(t)
		conn := must.Checked(db.Connect())(t)
		must.Checked(conn.Exec(t.Context(), "COMMENT ON "+object+` IS '{"format":99,"columns":7}'`))(t)
		conn.Close()
		db.Close()
		wantNoStart(t, dir, name)
	}
}

func TestANewerManifestOrJobIsLeftAlone(t *testing.T) {
	dir := copyFixture(t, 1)
	path, location := makeNewer(t, dir+"/data/store/catalog/squares-*/*"), dir+"/data/store"
	conn := must.Checked(startServer(t, configIn(dir)).connect(t, "", nil))(t)
	before := dataBytes(t, location)
	refused := func(statement, path string) {
		t.Helper()
		_, err := conn.Exec(t.Context(), statement).ReadAll()
		if wantRefusal(t, codeOf(err), err, path); dataBytes(t, location) != before {
			t.Errorf("%s changed the store", statement)
		}
	}
	for _, statement := range []string{
		"TABLE shop.squares", "DROP DATASET shop.squares", "STRUCTURE DATASET shop.squares AS (SELECT 1 AS i) PARTITION BY i",
		"VACUUM DATASET shop.squares RETAIN '0'", "VACUUM DATASET shop.draft RETAIN '0'",
	} {
		refused(statement, path)
	}
	record := location + "/jobs/000000000001/start.json"
	must.Check(t, os.MkdirAll(filepath.Dir(record), 0o777))
	must.Check(t, os.WriteFile(record, []byte(`{"format":99,"id":"a"}`), 0o666))
	refused("VACUUM DATASET gone RETAIN '0'", record)
}

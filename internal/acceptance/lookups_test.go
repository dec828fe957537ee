package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

const scatteredKeys = "i * 7919 % 400009 AS id, i AS n, md5(i::VARCHAR) AS note"

func (l *lab) checkNames(text, code, file string) {
	l.Helper()
	if _, err := l.try(text); !errs.Has(err, code) || !strings.Contains(err.Error(), file) {
		l.Errorf("%s gave %v, want an error %s that names %s", text, err, code, file)
	}
}

func TestALookupOnS3TakesFewRequests(t *testing.T) {
	t.Parallel()
	bucket := testenv.S3(t)
	l := newLab(t, inMemory)
	source := bucket.PutFile("rows.parquet", l.write("rows", 200_000, scatteredKeys))
	l.weft("CREATE DATASET d FROM '%s'", source)
	l.weft("CREATE INDEX ON d (id) INCLUDE (n)")
	for text, most := range map[string]int64{"SELECT n FROM d WHERE id = 7919 AND note <> ''": 2, "SELECT n FROM d WHERE id = 7919": 1} {
		before := bucket.Traffic()
		l.checkValue(text, int64(1))
		after := bucket.Traffic()
		if requests, bytes := after.Requests-before.Requests, after.BytesRead-before.BytesRead; requests > most || bytes > 400_000 {
			t.Errorf("%s took %d requests for %d bytes", text, requests, bytes)
		}
		l.checkValue("SELECT requests FROM weft_last_query", after.Requests-before.Requests)
	}
	bucket.PutFile("rows.parquet", l.write("others", 200_000, "i AS id, i AS n, 'other' AS note"))
	for _, column := range []string{"n", "note"} {
		l.checkNames("SELECT "+column+" FROM d WHERE id = 7919", errs.WrongState, source)
	}
}

func TestManyKeysAreLookedUpOnlyIfTheirRowsLieTogether(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	l.weft("CREATE DATASET d FROM '%s'", l.write("rows", 1_200_000, "i * 7919 % 1200007 AS id, i AS n"))
	l.weft("CREATE INDEX ON d (id)")
	for step, cells := range map[int]int64{1: 3, 100: 293} {
		keys := fmt.Sprintf("SELECT i::bigint * 7919 %% 1200007 FROM generate_series(0, %d, %d) AS i", 12_000*step-1, step)
		array := l.weft("SELECT ARRAY(%s)::text", keys)[0][0]
		for _, condition := range []string{"id IN (" + keys + ")", fmt.Sprintf("id = ANY('%s')", array)} {
			l.checkValue("SELECT sum(n)::bigint FROM d WHERE "+condition, int64(step*12_000*11_999/2))
			if read := l.lastRead(); read.scanned != cells || (read.rowsScanned == 12_000) != (step == 1) {
				t.Errorf("%.40s read %+v", condition, read)
			}
		}
	}
}

func TestADamagedPageFailsEveryKindOfLookup(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	l.weft("CREATE DATASET d FROM '%s'", l.write("rows", 200_000, scatteredKeys+", [i] AS list"))
	l.weft("CREATE INDEX main ON d (id) INCLUDE (n, list)")
	var damaged string
	must.Check(l, filepath.WalkDir(l.path("data/store/data"), func(path string, _ os.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".parquet" {
			return err
		}
		data, err := os.ReadFile(path)
		if err == nil {
			data[100]++
			damaged, err = filepath.Dir(path), os.WriteFile(path, data, 0o666)
		}
		return err
	}))
	for _, text := range []string{"SELECT note FROM d WHERE id = 0", "SELECT note FROM d WHERE id < 9 AND n > 1", "SELECT n FROM d WHERE id = 0",
		"SELECT list FROM d WHERE id = 0", "SELECT sum(n) FROM dataset_index('main')"} {
		l.checkNames(text, errs.DataCorrupted, damaged)
	}
}

func TestSegmentsWithAndWithoutAnIndexAreReadTogether(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	l.weft("CREATE DATASET a FROM '%s'", l.write("a", 20_000, scatteredKeys))
	l.weft("CREATE INDEX main ON a (id) INCLUDE (n)")
	l.weft("CREATE DATASET b FROM '%s'", l.write("b", 20_000, "i * 7919 % 400009 AS id, i + 100 AS n, 'later' AS note"))

	stored, err := store.Open(t.Context(), l.path("data/store"))
	must.Check(l, err)
	c, err := catalog.Open(t.Context(), stored)
	must.Check(l, err)
	a, err := c.Get(manifest.Name{Schema: "public", Name: "a"})
	must.Check(l, err)
	b, err := c.Get(manifest.Name{Schema: "public", Name: "b"})
	must.Check(l, err)
	next, err := c.Draft(a.Name)
	must.Check(l, err)
	next.Source, next.Columns, next.Indexes, next.Segments = a.Source, a.Columns, a.Indexes, slices.Concat(a.Segments, b.Segments)
	must.Check(l, c.Commit(t.Context(), next))
	// A change starts from the latest version, so the engine need not be waited for.
	l.weft("ALTER INDEX main RENAME TO partial")

	for condition, cells := range map[string]int64{"true": 5, "note <> ''": 6} {
		l.checkValue("SELECT sum(n)::bigint FROM a WHERE id = 7919 AND "+condition, int64(102))
		if read := l.lastRead(); read.total != 10 || read.scanned != cells {
			t.Errorf("with %s, it read %+v", condition, read)
		}
	}
	l.checkNames("SELECT * FROM dataset_index('partial')", errs.WrongState, "partial")
}

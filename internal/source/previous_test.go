package source_test

import (
	"fmt"
	"os"
	"reflect"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

// advance lists the folder d from the previous version, if there is one, and makes the outcome the previous version.
func (l *lake) advance(columns string, count int) *manifest.Manifest {
	l.Helper()
	m, files := l.wantColumns("d/", columns)
	if len(files) != count {
		l.Errorf("got %d files, want %d", len(files), count)
	}
	m.Segments = []manifest.Segment{{Files: files}}
	l.options = source.Options{Previous: m}
	return m
}

func TestColumnsGoOnFromThePreviousVersion(t *testing.T) {
	onDiskAndS3(t, func(l *lake) {
		l.put("d/k=7/m.parquet", "SELECT 1 AS Id, 'x' AS word")
		l.advance("Id INTEGER, word VARCHAR, k BIGINT", 1)
		l.put("d/k=1/a.parquet", "SELECT true AS flag, 5000000000 AS ID")
		l.write("d/k=1/late.parquet", nil)
		const wider = "Id BIGINT, word VARCHAR, k BIGINT, flag BOOLEAN"
		l.advance(wider, 2)
		l.put("d/k=1/late.parquet", "SELECT 2 AS id")
		if before, after := l.advance(wider, 3), l.advance(wider, 3); !reflect.DeepEqual(before, after) {
			l.Errorf("with nothing changed,\n%+v became\n%+v", before, after)
		}

		for _, bad := range [][3]string{
			{"k=1/z.parquet", "SELECT 1 AS word", fmt.Sprintf(`"word" is VARCHAR in %q but INTEGER in`, l.path("d/k=7/m.parquet"))},
			{"k=07/z.parquet", "SELECT 1 AS id", `"k" is BIGINT in the dataset, but is "07"`},
			{"k=x/z.parquet", "SELECT 1 AS id", `"k" is BIGINT in the dataset, but is "x"`},
			{"k=1/j=2/z.parquet", "SELECT 1 AS id", `Hive key "j"`},
			{"z.parquet", "SELECT 1 AS id", `Hive key "k"`},
		} {
			l.put("d/"+bad[0], bad[1])
			l.wantRefusal(l.path("d/"), errs.DatatypeMismatch, "d/"+bad[0], bad[2])
			l.remove("d/" + bad[0])
		}
		whole := l.parquet("SELECT 3 AS id")
		l.write("d/k=1/z.parquet", whole[:len(whole)/2])
		l.wantRefusal(l.path("d/"), errs.BadFileFormat, "z.parquet", "cut short")

		for _, name := range []string{"k=1/z", "k=1/a", "k=1/late", "k=7/m"} {
			l.remove("d/" + name + ".parquet")
		}
		l.advance(wider, 0)
	})
}

func TestASourceMayStartWithNoFiles(t *testing.T) {
	onDiskAndS3(t, func(l *lake) {
		l.write("d/_SUCCESS", nil)
		l.options.Types = []types.Column{{Name: "month", Type: types.Of(types.Integer)}, {Name: "a", Type: types.Of(types.Double)}}
		l.advance("month INTEGER, a DOUBLE", 0)
		l.write("d/month=07/day=1/0.avro", l.oneRow("avro", "a", true))
		if m := l.advance("month INTEGER, a DOUBLE, day BIGINT", 1); m.Source.Format != "avro" || len(m.Source.HiveKeys) != 2 {
			l.Errorf("the source is %+v", m.Source)
		}
	})
}

func TestUnchangedFilesAreNotOpened(t *testing.T) {
	l := newBucketLake(t)
	data := l.parquet("SELECT 1 AS a")
	for i := range 20 {
		l.write(fmt.Sprintf("d/%d.parquet", i), data)
	}
	l.advance("a INTEGER", 20)
	before := l.bucket.Traffic().Requests
	l.advance("a INTEGER", 20)
	if requests := l.bucket.Traffic().Requests - before; requests != 1 {
		t.Errorf("listing them again took %d requests", requests)
	}
}

func TestARewriteRightAfterListingIsNoticed(t *testing.T) {
	l := newLake(t)
	versions := [][]byte{l.parquet("SELECT 1 AS a"), l.parquet("SELECT 2 AS a")}
	l.write("d/a.parquet", versions[0])
	for i := 1; i <= 20; i++ {
		listed := l.advance("a INTEGER", 1).Segments[0].Files
		must.Succeed(os.WriteFile(l.path("d/a.parquet"), versions[i%2], 0o666))
		l.wantError(source.Check(t.Context(), listed), errs.WrongState, "has changed")
	}
}

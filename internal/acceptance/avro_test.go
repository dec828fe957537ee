package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// avroQueries leave out the one column that pyarrow cannot write to Parquet.
var avroQueries = []query{
	{text: "SELECT COLUMNS(lambda c: c NOT IN ('span', 'part')) FROM $T ORDER BY id", ordered: true},
	{text: "SELECT count(*) FROM $T"},
	{text: "SELECT suit, count(*), sum(price), max(instant_ms), min(place.x) FROM $T WHERE born > DATE '1969-12-01' GROUP BY suit"},
	{text: "SELECT id, hand['k1'], route[2].tags, either.member1 FROM $T WHERE id IN (0, 7, 299, 302, 599)"},
	{text: "SELECT words, uuid_text FROM $T ORDER BY id DESC LIMIT 3", ordered: true},
}

func (l *lab) checkAvroAnswers() {
	l.Helper()
	for _, q := range avroQueries {
		want, err := l.answerOf(q, "twin")
		must.Check(l, err)
		got, err := l.answerOf(q, "d")
		must.Check(l, err)
		if difference := q.difference(got, want); difference != "" {
			l.Errorf("%s: %s", q.text, difference)
		}
	}
	l.checkValue("SELECT span = INTERVAL '2 months 4 days 4294967293 ms' FROM d WHERE id = 2", true)
}

func (l *lab) checkValue(text string, want any) {
	l.Helper()
	if got := l.weft("%s", text); !reflect.DeepEqual(got, [][]any{{want}}) {
		l.Errorf("%s gives %v, want %v", text, got, want)
	}
}

func TestAvroAnswersAsParquetDoes(t *testing.T) {
	t.Parallel()
	python, l := testenv.Python(t, "fastavro", "pyarrow", "cramjam", "zstandard"), newLab(t, inMemory)
	if output, err := exec.CommandContext(t.Context(), python, "../format/avrofile/testdata/write.py", l.dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	l.speak("duckdb")
	twin := l.path("expected.parquet")

	l.run("every codec", func(l *lab) {
		l.weft("CREATE OR REPLACE DATASET d FROM '%s'", l.path("fastavro"))
		l.checkValue("SELECT count(*) FROM (SELECT * FROM d GROUP BY ALL HAVING count(*) = 6)", int64(600))
	})
	inHiveFolders := func(l *lab, source string) {
		l.speak("duckdb")
		l.weft("CREATE DATASET twin FROM '%s'", twin)
		l.weft("CREATE OR REPLACE DATASET d FROM '%s'", source)
		l.checkAvroAnswers()
		l.checkValue("SELECT min(id) FROM d WHERE part = 1", int64(300))
		if scanned := l.lastRead().scanned; scanned != 1 {
			l.Errorf("one folder took %d row groups", scanned)
		}
		l.weft("STRUCTURE DATASET d PARTITION BY born, id SUMMARIZE BY suit WITH (row_group_size = 100)")
		l.checkAvroAnswers()
	}
	l.run("local", func(l *lab) { inHiveFolders(l, l.path("hive")) })
	l.run("on S3", func(l *lab) {
		bucket := testenv.S3(l.T)
		for part := range 3 {
			key := fmt.Sprintf("hive/part=%d/rows.avro", part)
			bucket.PutFile(key, l.path(key))
		}
		// A new lab, since an executor that started before the bucket does not know its endpoint.
		inHiveFolders(newLab(l.T, inMemory), bucket.URL+"/hive/")
	})
	l.run("damaged", func(l *lab) {
		data, err := os.ReadFile(l.path("fastavro/snappy.avro"))
		must.Check(l, err)
		data[len(data)-100] ^= 1
		path := filepath.Join(l.TempDir(), "damaged.avro")
		must.Check(l, os.WriteFile(path, data, 0o644))
		l.weft("CREATE OR REPLACE DATASET d FROM '%s'", path)
		for _, text := range []string{"SELECT sum(id) FROM d", "STRUCTURE DATASET d PARTITION BY id"} {
			if _, err := l.try(text); !errs.Has(err, errs.DataCorrupted) || !strings.Contains(err.Error(), path) {
				l.Errorf("%s gives %v, want an error that names the file", text, err)
			}
		}
	})
}

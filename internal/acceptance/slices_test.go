package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

// Half a year of rows, whose layout is large enough that 5% of it is more than the least budget.
const slicedColumns = `i AS id, TIMESTAMP '2024-01-01' + to_seconds(i * 100) AS ts, hash(i, 1) % 3 AS few, hash(i, 2) % 150 AS many,
	hash(i, 3) % 50000 AS countless, md5(i::VARCHAR) AS payload, (hash(i, 4) % 100000) / 7 AS x`

func TestSlicesKeepToTheirBudget(t *testing.T) {
	t.Parallel()
	eachMode(t, 4_000_000, func(l *lab) {
		source := l.write("sliced", 150_000, slicedColumns)
		l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY ts SUMMARIZE BY few, many WITH (time_grain = day, row_group_size = 4000)", source)
		l.copyPlain(source)
		for text, how := range map[string]string{
			"SELECT ts::date, few, sum(id), avg(x) FROM $T GROUP BY 1, 2":                 "summarized",
			"SELECT date_trunc('month', ts), many, sum(id), avg(x) FROM $T GROUP BY 1, 2": "summarized",
			"SELECT ts::date, many, sum(id) FROM $T GROUP BY 1, 2":                        "scanned",
		} {
			if fault := l.faultOfShape(how, query{text: text}); fault != "" {
				l.Errorf("%s\n%s", text, fault)
			}
		}

		var layouts, sliced int64
		for _, row := range l.weft("SELECT DISTINCT file FROM dataset_cells('d')") {
			layouts += l.sizeOf(row[0].(string))
		}
		must.Check(l, filepath.WalkDir(l.path("data"), func(path string, entry os.DirEntry, err error) error {
			if err == nil && regexp.MustCompile(`slices.*\.parquet$`).MatchString(entry.Name()) {
				sliced += l.sizeOf(path)
			}
			return err
		}))
		if sliced == 0 || sliced > layouts/20 {
			l.Errorf("slices take %d bytes beside layouts of %d", sliced, layouts)
		}

		_, err := l.try("STRUCTURE DATASET d PARTITION BY ts SUMMARIZE BY countless")
		if err == nil {
			l.Fatal("an entry of 50,000 values was taken")
		}
		told := regexp.MustCompile(`SUMMARIZE BY countless has at least (\d+) values, and there is room for (\d+)`).FindStringSubmatch(err.Error())
		if told == nil || errs.From(err).Code != errs.LimitExceeded {
			l.Fatalf("the refusal is %v", err)
		}
		values, _ := strconv.Atoi(told[1])
		if room, _ := strconv.Atoi(told[2]); values <= room || values > 50_000 {
			l.Errorf("the refusal is %v", err)
		}
	})
}

func (l *lab) sizeOf(path string) int64 {
	info, err := os.Stat(path)
	must.Check(l, err)
	return info.Size()
}

func TestAPreparedStatementSeesANewVersion(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	structure := func(rows int, key string) {
		l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY %s SUMMARIZE BY g", l.write(key, rows, "i AS id, -i AS back, i % 2 AS g"), key)
	}
	structure(10, "id")
	prepared, err := l.session.Prepare(l.Context(), "SELECT sum(id)::bigint FROM d WHERE g = 1", nil)
	must.Check(l, err)
	expect := func(want int64) {
		got, err := l.execute(prepared.Statement, nil)
		must.Check(l, err)
		if how := l.howAnswered(); got.rows[0][0] != want || how != "summarized" {
			t.Errorf("the sum is %v and was %s, want %d from summaries", got.rows[0][0], how, want)
		}
	}
	expect(25)
	structure(20, "back")
	expect(100)
}

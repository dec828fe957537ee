package acceptance

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/types"
)

// withSourcesOnDiskAndS3 runs a test in a lab of each kind.
func withSourcesOnDiskAndS3(t *testing.T, test func(*lab)) {
	t.Parallel()
	t.Run("disk", func(t *testing.T) { test(newLab(t, inMemory)) })
	t.Run("s3", func(t *testing.T) { test(openLab(t, testenv.S3(t), engine.Config{}, nil)) })
}

// publishFolder is publish for a folder of the lab.
func (l *lab) publishFolder(name string) string {
	if l.bucket == nil {
		return l.path(name)
	}
	l.check(filepath.WalkDir(l.path(name), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			l.bucket.PutFile(strings.TrimPrefix(path, l.dir+"/"), path)
		}
		return err
	}))
	return l.bucket.URL + "/" + name + "/"
}

// answersLikePlain compares a query of the dataset d with the same of the table plain.
func (l *lab) answersLikePlain(query string) {
	l.Helper()
	got, want := l.weft("%s", strings.ReplaceAll(query, "$table", "d")), l.weft("%s", strings.ReplaceAll(query, "$table", "plain"))
	if fmt.Sprint(got) != fmt.Sprint(want) {
		l.Errorf("%.500s\ngave %.500s\nwant %.500s", query, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// filtersLikePlain compares d with plain in all its rows, and then under filters by each column's own values. It speaks DuckDB's dialect.
func (l *lab) filtersLikePlain(values int) {
	l.Helper()
	columns := l.weft("DESCRIBE plain")
	l.answersLikePlain("SELECT lower(column_name) FROM (DESCRIBE $table) ORDER BY 1")
	var shown []string
	for _, c := range columns {
		name, typ := types.QuoteName(c[0].(string)), c[1].(string)
		shown = append(shown, fmt.Sprintf("CAST(%s AS %s)::VARCHAR", name, typ))
		if strings.ContainsAny(typ, "[ ") && !strings.HasPrefix(typ, "TIME") {
			continue
		}
		shown = append(shown, "typeof("+name+")")
		filters := []string{name + " IS NULL"}
		for _, row := range l.weft("SELECT v::VARCHAR FROM (SELECT DISTINCT %s AS v FROM plain) WHERE v IS NOT NULL ORDER BY hash(v) LIMIT %d", name, values) {
			for _, operator := range []string{"=", "<", ">"} {
				filters = append(filters, fmt.Sprintf("%s %s CAST(%s AS %s)", name, operator, types.QuoteText(row[0].(string)), typ))
			}
		}
		for i, filter := range filters {
			filters[i] = fmt.Sprintf("SELECT %d, count(*), max(%s)::VARCHAR FROM $table WHERE %s", i, name, filter)
		}
		l.answersLikePlain(strings.Join(filters, " UNION ALL ") + " ORDER BY 1")
	}
	l.answersLikePlain("SELECT " + strings.Join(shown, ", ") + " FROM $table ORDER BY ALL")
}

func TestUntidySourcesGiveTheRowsOfATidyOne(t *testing.T) {
	const given = "WITH (types = 'zip text, N integer, \"ts\" timestamp, at timestamp with time zone, raw varchar(10), tags bigint[]')"
	options := map[string]string{"hive": "", "odd_keys": "WITH (types = 'month int')"}
	for _, format := range []string{"parquet", "arrow", "avro"} {
		options[format+"_widened"], options[format+"_narrowed"], options[format+"_typed"] = "", "", given
	}
	withSourcesOnDiskAndS3(t, func(l *lab) {
		testenv.Python(l.T, "fastavro")
		l.pyarrow("untidy.py", l.dir)
		l.speak("duckdb")
		l.weft("SET TimeZone = 'Asia/Kolkata'")
		for name, with := range options {
			if strings.HasSuffix(name, "_narrowed") && (l.bucket != nil || name != "parquet_narrowed") {
				continue
			}
			l.run(name, func(l *lab) {
				l.copyPlain(l.path(name + ".parquet"))
				l.weft("DROP DATASET IF EXISTS d")
				l.weft("CREATE DATASET d FROM '%s' %s", l.publishFolder(name), with)
				l.filtersLikePlain(4)
				l.weft("CREATE INDEX ON d (id)")
				if name != "odd_keys" {
					l.weft("CREATE INDEX ON d (n)")
					l.answersLikePlain("SELECT id FROM $table WHERE n IN (2, 7, 10) ORDER BY id")
				}
				l.answersLikePlain("SELECT count(COLUMNS(*)) FROM (SELECT id, 1 FROM $table WHERE id = 3)")
				l.weft("STRUCTURE DATASET d PARTITION BY id")
				l.filtersLikePlain(1)
			})
		}
	})
}

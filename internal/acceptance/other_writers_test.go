package acceptance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/types"
)

func TestFilesOfTheParquetProjectComeBackTheSame(t *testing.T) {
	sources, err := filepath.Glob(filepath.Join(testenv.Shared(t, "data/parquet-testing"), "*.parquet"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("found %d files: %v", len(sources), err)
	}
	withSourcesOnDiskAndS3(t, func(l *lab) {
		l.speak("duckdb")
		var pairs []string
		for _, source := range sources {
			// These two have no statistics that could mislead, and take the longest.
			if l.bucket != nil && (strings.Contains(source, "alltypes") || strings.Contains(source, "null_pages")) {
				continue
			}
			l.run(filepath.Base(source), func(l *lab) {
				flat := l.duck(`SELECT column_name FROM (DESCRIBE FROM '%s') WHERE column_type !~ '(MAP|STRUCT).*|.*\[\]'`, source)
				first, last := types.QuoteName(flat[0][0].(string)), types.QuoteName(flat[len(flat)-1][0].(string))
				l.copyPlain(source)
				l.weft("DROP DATASET IF EXISTS d")
				l.weft("CREATE DATASET d FROM '%s'", l.publish(source))
				l.filtersLikePlain(2)
				l.weft("CREATE INDEX ON d (%s)", first)
				l.answersLikePlain(fmt.Sprintf("SELECT count(*) FROM $table WHERE %s = (SELECT min(%[1]s) FROM plain)", first))
				l.weft("STRUCTURE DATASET d PARTITION BY %s, hash(%s) %% 3 WITH (row_group_size = 5)", first, last)
				l.filtersLikePlain(1)
				for _, row := range l.weft("SELECT min(file) FROM dataset_cells('d') GROUP BY layout") {
					pairs = append(pairs, source, filepath.Dir(row[0].(string)))
				}
			})
		}
		if l.bucket == nil && l.pyarrow("same_rows.py", pairs...) != fmt.Sprint(len(pairs)/2) {
			l.Errorf("pyarrow did not compare all of %q", pairs)
		}
	})
}

func TestAThousandColumns(t *testing.T) {
	t.Parallel()
	l, selected := newLab(t, inMemory), []string{"i AS id"}
	for n := range 999 {
		selected = append(selected, fmt.Sprintf([]string{"(i * %d %% 11)::INT", "i * %d / 8", "(i * %d %% 5)::VARCHAR"}[n%3]+" AS c%[1]d", n))
	}
	source := l.write("wide", 200, strings.Join(selected, ", "))
	l.copyPlain(source)
	l.weft("STRUCTURE DATASET d FROM '%s' PARTITION BY id, c3 SUMMARIZE BY c2 WITH (row_group_size = 100)", source)
	l.weft("CREATE INDEX ON d (c997)")
	l.answersLikePlain("SELECT * FROM $table WHERE c997 = 997 OR c3 = 1 ORDER BY id")
	l.answersLikePlain("SELECT * FROM $table WHERE c997 = 997")
	l.answersLikePlain("SELECT c2, count(*), sum(c996), max(c997) FROM $table WHERE id > 50 GROUP BY 1 ORDER BY 1")
	l.agrees("SELECT count(*), sum(row_count)::bigint FROM dataset_summary('d', predicate => 'id > 49')", "SELECT 1000, 150000")
}

func TestOneHugeRowGroupAmongTinyFiles(t *testing.T) {
	t.Parallel()
	const rows = "SELECT i AS id, hash(i) %% 1000 AS k, md5(i::VARCHAR) AS note, %s AS part FROM range(%d, %d) t(i)"
	l := newLab(t, 1<<20)
	l.duck("COPY ("+rows+") TO '%s' (FORMAT parquet, PARTITION_BY (part))", "i", 0, 600, l.path("lake"))
	l.duck("COPY ("+rows+") TO '%s' (ROW_GROUP_SIZE 1000000)", "0", 600, 200_000, l.path("lake/part=0/huge.parquet"))
	l.copyPlain(l.path("lake/*/*.parquet"))
	for _, statement := range []string{"CREATE DATASET d FROM '" + l.path("lake") + "'", "CREATE INDEX ON d (note)", "STRUCTURE DATASET d PARTITION BY k"} {
		l.weft("%s", statement)
		l.answersLikePlain("SELECT count(*), sum(id * k), sum(part), max(note) FROM $table WHERE id % 2 = 0")
		l.answersLikePlain("SELECT id, part FROM $table WHERE note IN (md5('77'), md5('177777')) ORDER BY id")
	}
}

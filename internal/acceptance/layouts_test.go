package acceptance

import (
	"fmt"
	"slices"
	"testing"
)

// keyColumns has a column of each kind that a key may be, each independent of the others.
const keyColumns = `i AS id, (hash(i, 1) % 100000)::DOUBLE / 100 - 500 AS x, (hash(i, 2) % 100000)::FLOAT AS y,
	TIMESTAMP '2024-01-01' + to_seconds(hash(i, 3) % 60000000) AS ts,
	TIMESTAMPTZ '2024-01-01 00:00+00' + to_seconds(hash(i, 4) % 60000000) AS instant,
	DATE '1969-01-01' + (hash(i, 5) % 900)::INT AS born, TIME '00:00' + to_seconds(hash(i, 6) % 86400) AS clock,
	'a long shared prefix é ' || md5(i::VARCHAR)[:1 + i % 9] AS word, md5(i || 'u')::UUID AS token, hash(i, 7) % 3 = 0 AS flag,
	((hash(i, 8)::HUGEINT - 9223372036854775807) * 1000000)::DECIMAL(38, 4) AS wide, hash(i, 9) AS big`

func eachMode(t *testing.T, gatherBytes int64, test func(*lab)) {
	for name, bytes := range map[string]int64{"in memory": inMemory, "scattered": gatherBytes} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newLab(t, bytes))
		})
	}
}

func TestLayoutsHoldTheSourceInOrder(t *testing.T) {
	t.Parallel()
	eachMode(t, 150_000, func(l *lab) {
		source := l.write("source", 5000, keyColumns)
		for _, keys := range [][]key{
			{{"id"}},
			{{"flag"}},
			{{"ts"}, {"x", "y"}},
			{{"x"}, {"word"}, {"instant"}},
			{{"token"}, {"wide"}},
			{{"born"}, {"clock"}},
			{{"flag"}, {"big"}},
			{{"id % 97"}, {"upper(word)"}},
			{{"date_trunc('month', instant)"}, {"word", "ts", "wide"}},
			{{"token", "born", "y", "abs(x)"}},
		} {
			l.run(fmt.Sprint(keys), func(l *lab) {
				layouts := l.structure(source, keys, "row_group_size = 100")
				l.checkLayouts(source, layouts)
				for _, y := range layouts {
					if len(y.files) < 8 || len(y.cells) < 35 || len(y.cells) > 80 {
						l.Errorf("layout %s has %d partitions and %d cells, want about 12 and 50", y.name, len(y.files), len(y.cells))
					}
					if len(y.first) > 1 {
						if volume := l.boxVolume(y, y.first, "file_index"); volume > 0.3 {
							l.Errorf("a partition of layout %s covers %.2f of its curve", y.name, volume)
						}
					}
					if len(y.second) > 1 {
						if volume := l.boxVolume(y, y.second, "file_index, file_row_group_number"); volume > 0.6 {
							l.Errorf("a cell of layout %s covers %.2f of its curve", y.name, volume)
						}
					}
				}
			})
		}
	})
}

func TestHiveKeysBecomeColumnsOfTheLayouts(t *testing.T) {
	t.Parallel()
	eachMode(t, 60_000, func(l *lab) {
		l.duck(`COPY (SELECT i AS id, hash(i) %% 1000 AS x, ['a b', 'c/d=e', NULL][i %% 3 + 1] AS region, DATE '2024-01-01' + (i // 1500)::INT AS born
			FROM range(6000) t(i)) TO '%s' (FORMAT parquet, PARTITION_BY (region, born))`, l.path("hive"))
		source := l.path("hive/*/*/*.parquet")
		l.checkLayouts(source, l.structure(source, []key{{"x"}, {"region"}}, "row_group_size = 200"))
	})
}

func TestTimePartitionsEndOnTheCalendar(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	source := l.write("source", 24_000, "TIMESTAMPTZ '2023-01-01 00:00+00' + to_seconds(i * 2600) AS instant")
	l.weft("SET TimeZone = 'Asia/Kathmandu'")
	l.duck("SET TimeZone = 'Asia/Kathmandu'")
	y := l.structure(source, []key{{"instant"}}, "row_group_size = 750")[0]
	split := l.duck("SELECT date_trunc('month', instant)::VARCHAR FROM read_parquet(%s) GROUP BY 1 HAVING count(DISTINCT file_index) > 1", y.list())
	if len(y.files) < 5 || len(split) > 0 {
		t.Errorf("%d partitions split the months %v", len(y.files), split)
	}
}

const unevenWidths = `i AS k, hash(i, 1) AS other,
	array_to_string([md5(i || '.' || j) FOR j IN range(CASE WHEN i % 5000 > 4500 THEN 12 ELSE 0 END)], '') AS payload`

func TestUnevenDataMakesEvenPartitions(t *testing.T) {
	t.Parallel()
	const rows, cellRows, partitionBytes = 20_000, 200, 30_000
	const payload = "hash(i, 1) AS other, md5(i::VARCHAR) AS payload"
	eachMode(t, 400_000, func(l *lab) {
		for name, selected := range map[string]string{
			"skew":     "exp((hash(i) % 100000) / 1000)::DOUBLE // 1000 AS k, " + payload,
			"nulls":    "CASE WHEN hash(i) % 10 < 4 THEN i END AS k, " + payload,
			"nan":      "CASE hash(i) % 5 WHEN 0 THEN i WHEN 1 THEN NULL WHEN 2 THEN -('nan'::DOUBLE) ELSE 'nan'::DOUBLE END AS k, " + payload,
			"constant": "'same' AS k, " + payload,
			"heavy":    "CASE WHEN hash(i) % 10 = 0 THEN i ELSE 7000 END AS k, " + payload,
			"widths":   unevenWidths,
		} {
			source := l.write(name, rows, selected)
			l.run(name+" by size", func(l *lab) {
				layouts := l.structure(source, []key{{"k"}, {"other"}}, fmt.Sprintf("partition_size = '%dkB'", partitionBytes/1000))
				l.checkLayouts(source, layouts)
				for _, y := range layouts {
					if sizes := l.sizes(y); slices.Max(sizes) > 2*partitionBytes {
						l.Errorf("layout %s has a partition of over twice %d bytes: %v", y.name, partitionBytes, sizes)
					}
					l.checkMeanSize(y, partitionBytes)
				}
			})
			l.run(name+" by cell", func(l *lab) {
				// Left to itself, Weft puts four cells in a partition of a small dataset.
				l.checkLayouts(source, l.structure(source, []key{{"k"}}, fmt.Sprint("row_group_size = ", cellRows)))
				l.checkMostRows(2*cellRows, 2*4*cellRows)
			})
			l.run(name+" by default", func(l *lab) {
				// The smallest cell that Weft chooses has 2048 rows, and ten such make three partitions.
				l.structure(source, []key{{"k", "other"}, {"k"}}, "")
				l.checkMostRows(2*2048, 2*rows/3)
			})
		}
	})
}

func (l *lab) checkMostRows(inCell, inPartition int64) {
	l.Helper()
	most := l.weft(`SELECT max(cell), max(total)::bigint FROM
		(SELECT max(row_count) AS cell, sum(row_count) AS total FROM dataset_cells('d') GROUP BY layout, partition) p`)[0]
	if most[0].(int64) > inCell || most[1].(int64) > inPartition {
		l.Errorf("the largest cell and partition have %v rows, want at most %d and %d", most, inCell, inPartition)
	}
}

func (l *lab) checkMeanSize(y *layout, target int64) {
	l.Helper()
	sizes, total := l.sizes(y), int64(0)
	for _, size := range sizes {
		total += size
	}
	if mean := total / int64(len(sizes)); mean < target*6/10 || mean > target*14/10 {
		l.Errorf("layout %s has partitions of %d bytes on average, want %d: %v", y.name, mean, target, sizes)
	}
}

package acceptance

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
)

// portableColumns are of types that all the readers know, with values that suit each encoding.
const portableColumns = `i AS id, i::INT AS delta32, hash(i) AS unsigned, (hash(i) >> 1)::BIGINT AS noise, nullif(i % 3, 0)::SMALLINT AS few,
	i % 3 = 0 AS flag, nullif(i % 3, 0) = 1 AS maybe, (i % 100)::TINYINT AS tiny, (4000000000 + i)::UINTEGER AS unsigned32, hash(i) / 7 AS real8, (i % 11 / 4)::FLOAT AS real4,
	(i / 10)::DECIMAL(9, 1) AS decimal4, (-i / 10)::DECIMAL(18, 3) AS decimal8, (i - 5000)::DECIMAL(30, 2) AS decimal16, (i % 4 - 2)::DECIMAL(30, 2) AS few16,
	DATE '2000-01-01' + i::INT AS born, TIMESTAMP '2024-01-01' + to_seconds(i) AS ts, to_timestamp(1700000000 + i) AS instant,
	['red', '', 'é', NULL][i % 4 + 1] AS colour, md5(i::VARCHAR)[:8 + hash(i) % 20] AS random_text,
	CASE WHEN i % 9 > 0 THEN md5((i // 50)::VARCHAR)[:3] || chr(33 + (i % 50)::INT) END AS prefixed, unhex(md5(i::VARCHAR)) AS bytes, NULL::INT AS absent,
	CASE WHEN i % 7 > 0 THEN [nullif(i + j, 5 * (i // 5)) FOR j IN range(i % 4)] END AS numbers,
	CASE WHEN i % 5 > 0 THEN {'a': nullif(i % 3, 0), 'b': ['x' || i, NULL][:i % 3]} END AS record,
	CASE WHEN i % 6 > 0 THEN map_from_entries([('k' || j, nullif(j, 1)) FOR j IN range(i % 4)]) END AS pairs`

func TestOtherToolsReadTheLayouts(t *testing.T) {
	t.Parallel()
	l := newLab(t, inMemory)
	source := l.write("source", 8000, portableColumns)
	layouts := l.structure(source, []key{{"id"}}, "row_group_size = 1000")
	l.checkLayouts(source, layouts)

	used := l.duck(`SELECT list(DISTINCT e) FROM (SELECT unnest(string_split(encodings || ', ' || compression, ', ')) AS e FROM parquet_metadata(%s))`,
		layouts[0].list())[0][0].([]any)
	for _, want := range []any{"PLAIN", "RLE_DICTIONARY", "DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "ZSTD", "UNCOMPRESSED"} {
		if !slices.Contains(used, want) {
			t.Errorf("no chunk uses %s, so the readers are not tried on it: %v", want, used)
		}
	}
	for _, module := range []string{"pyarrow", "duckdb", "pyspark"} {
		t.Run(module, func(t *testing.T) {
			if module == "pyspark" && testing.Short() {
				t.Skip("Spark is slow to start")
			}
			script := exec.CommandContext(t.Context(), testenv.Python(t, module), "testdata/read_layouts.py", module, l.dir, source, layouts[0].folder())
			if output, err := script.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

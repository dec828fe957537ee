package source

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// rowGroupColumn is DuckDB's virtual column, which a column of the same name hides.
const rowGroupColumn = "file_row_group_number"

// ScanSQL is a SELECT of exactly m.Columns from files that all hold them, in those types.
func ScanSQL(m *manifest.Manifest, files []manifest.SourceFile) string {
	files = withRows(files)
	nameless := mayHaveNameless(m)
	selected := make([]string, len(m.Columns))
	for i, c := range m.Columns {
		name := types.QuoteName(c.Name)
		switch {
		case len(files) == 0:
			selected[i] = fmt.Sprintf("CAST(NULL AS %s) AS %s", c.Type, name)
		case nameless:
			selected[i] = fmt.Sprintf("CAST(%s AS %s) AS %[1]s", name, c.Type)
		default:
			selected[i] = name
		}
	}
	from := "(SELECT 1 WHERE false)"
	if len(files) > 0 {
		from = readParquet(pathsOf(files), schemaOption(m, m.Columns), hiveOption(m))
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + from
}

// InGroups is the condition that picks some row groups.
func InGroups(rowGroups []int) string {
	numbers := make([]string, len(rowGroups))
	for i, n := range rowGroups {
		numbers[i] = strconv.Itoa(n)
	}
	return rowGroupColumn + " IN (" + strings.Join(numbers, ", ") + ")"
}

// Splittable reports whether SQL can pick the row groups of a file with these columns.
func Splittable(columns []types.Column) bool { return types.Find(columns, rowGroupColumn) < 0 }

// ReadColumns is a call that reads some of a dataset's columns from one Parquet file, whatever its path. Their types may need a cast.
func ReadColumns(m *manifest.Manifest, columns []types.Column, path string) string {
	return readParquet([]string{path}, schemaOption(m, columns), "false")
}

// schemaOption pins every type, which DuckDB would otherwise take from whichever files it is given.
func schemaOption(m *manifest.Manifest, columns []types.Column) string {
	if mayHaveNameless(m) {
		return "union_by_name = true"
	}
	entries := make([]string, len(columns))
	for i, c := range columns {
		entries[i] = typeEntry(c.Name, c.Type)
	}
	return "bound_schema = {" + strings.Join(entries, ", ") + "}"
}

func hiveOption(m *manifest.Manifest) string {
	hive := "false"
	if len(m.Source.HiveKeys) > 0 {
		keys := make([]string, len(m.Source.HiveKeys))
		for i, key := range m.Source.HiveKeys {
			keys[i] = typeEntry(key, m.Columns[types.Find(m.Columns, key)].Type)
		}
		hive = "true, hive_types_autocast = false, hive_types = {" + strings.Join(keys, ", ") + "}"
	}
	return hive
}

// Parquet's statistics leave NaN out, so without can_have_nan a filter would skip it.
func readParquet(paths []string, schema, hive string) string {
	return fmt.Sprintf("read_parquet(%s, %s, can_have_nan = true, hive_partitioning = %s)", FileList(paths), schema, hive)
}

// mayHaveNameless spots the name that DuckDB makes up for a column with none, as pandas writes for
// an index. bound_schema cannot find such a column, so the types are widened and then cast instead.
func mayHaveNameless(m *manifest.Manifest) bool {
	for _, columns := range append(slices.Collect(maps.Values(m.Source.Shapes)), m.Columns) {
		for i, c := range columns {
			if strings.HasPrefix(c.Name, "C") && c.Name[1:] == strconv.Itoa(i) {
				return true
			}
		}
	}
	return false
}

func typeEntry(name string, t types.Type) string {
	return types.QuoteText(name) + ": " + types.QuoteText(t.String())
}

// ReadParquet spells the reading of some files with just the columns that they hold, whatever their paths say.
func ReadParquet(paths ...string) string {
	return "read_parquet(" + FileList(paths) + ", hive_partitioning = false)"
}

// FileList spells one or more files for read_parquet. DuckDB opens them as written, with no globbing.
func FileList(paths []string) string {
	// One long string takes a third of the time to parse that a list does.
	const many = 32
	if lines := strings.Join(paths, "\n"); len(paths) > many && strings.Count(lines, "\n") == len(paths)-1 {
		return "list_transform(string_split(" + types.QuoteText(lines) + ", chr(10)), lambda path: {filename: path})"
	}
	entries := make([]string, len(paths))
	for i, path := range paths {
		entries[i] = "{filename: " + types.QuoteText(path) + "}"
	}
	return "[" + strings.Join(entries, ", ") + "]"
}

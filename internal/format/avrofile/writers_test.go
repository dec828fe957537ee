package avrofile

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

func TestFilesOfOtherWriters(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, testenv.Python(t, "fastavro", "pyarrow", "cramjam", "zstandard"), "testdata/write.py", dir)
	file, err := os.Open(filepath.Join(dir, "expected.arrow"))
	must.Check(t, err)
	defer file.Close()
	reader, err := ipc.NewFileReader(file)
	must.Check(t, err)
	want, err := reader.RecordBatchAt(0)
	must.Check(t, err)

	eachCodec := func(t *testing.T, folder string) {
		for codec := range codecs {
			t.Run(codec, func(t *testing.T) {
				data, err := os.ReadFile(filepath.Join(folder, codec+".avro"))
				must.Check(t, err)
				d := mustDescribe(t, data)
				checkValues(t, d, want)
				checkSelections(t, d)
			})
		}
	}
	t.Run("fastavro", func(t *testing.T) { eachCodec(t, filepath.Join(dir, "fastavro")) })
	t.Run("java", func(t *testing.T) {
		if testing.Short() {
			t.Skip("Java is slow to start")
		}
		spark := run(t, testenv.Python(t, "pyspark"), "-c", "import importlib.util as u; print(u.find_spec('pyspark').submodule_search_locations[0])")
		var jars []string
		for _, name := range []string{"avro", "jackson", "commons", "slf4j", "snappy", "xz", "zstd"} {
			found, _ := filepath.Glob(filepath.Join(spark, "jars", name+"-*.jar"))
			jars = append(jars, found...)
		}
		folder := t.TempDir()
		run(t, testenv.Program(t, "java"), "-XX:TieredStopAtLevel=1", "-cp", strings.Join(jars, ":"), "testdata/Rewrite.java", filepath.Join(dir, "fastavro/null.avro"), folder)
		eachCodec(t, folder)
	})
}

// same goes by each value's text, since array.Equal also compares what lies under a struct that is NULL.
func same(a, b arrow.Array) bool {
	for i := range a.Len() {
		if a.IsNull(i) != b.IsNull(i) || a.ValueStr(i) != b.ValueStr(i) {
			return false
		}
	}
	_, nested := a.DataType().(arrow.NestedType)
	return arrow.TypeEqual(a.DataType(), b.DataType()) && (nested || array.Equal(a, b))
}

func checkValues(t *testing.T, d described, want arrow.RecordBatch) {
	var at int64
	for batch, err := range (Decoder{}).Read(t.Context(), d.input, d.file, format.Selection{Columns: d.columns}) {
		must.Check(t, err)
		end := at + batch.Record.NumRows()
		for i, values := range want.NewSlice(at, end).Columns() {
			if got := batch.Record.Column(i); d.columns[i].Name != want.ColumnName(i) || !same(got, values) {
				t.Errorf("%s is %s %.200s, want %s %s %.200s", d.columns[i].Name, got.DataType(), got, want.ColumnName(i), values.DataType(), values)
			}
		}
		at = end
	}
	if at != want.NumRows() {
		t.Errorf("read %d rows, want %d", at, want.NumRows())
	}
}

// checkSelections reads random rows of random columns, so that every type is skipped too.
func checkSelections(t *testing.T, d described) {
	all := d.mustRead(t, format.Selection{Columns: d.columns})
	random := rand.New(rand.NewPCG(1, 2))
	for _, share := range []int{1, 3, 40} {
		order := random.Perm(len(d.columns))[:random.IntN(len(d.columns))]
		var wanted format.Selection
		for _, i := range order {
			column := d.columns[i]
			column.Name = strings.ToUpper(column.Name)
			wanted.Columns = append(wanted.Columns, column)
		}
		want := slices.DeleteFunc(slices.Clone(all), func(row) bool { return random.IntN(share) > 0 })
		for n, r := range want {
			want[n].values = nil
			for _, i := range order {
				want[n].values = append(want[n].values, r.values[i])
			}
		}
		if share > 1 {
			wanted.Picks = picksOf(want)
		}
		if got := d.mustRead(t, wanted); !reflect.DeepEqual(got, want) {
			t.Errorf("one row in %d of the columns %v differs from a full read", share, order)
		}
	}
}

package source_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/testenv/must"
)

// oneRow is a file with one column, which is a BIGINT or else an INTEGER.
func (l *lake) oneRow(format, column string, big bool) []byte {
	var out bytes.Buffer
	pick := func(wide, narrow any) any { return map[bool]any{true: wide, false: narrow}[big] }
	switch format {
	case "arrow":
		field := arrow.Field{Name: column, Type: pick(arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Int32).(arrow.DataType)}
		schema := arrow.NewSchema([]arrow.Field{field}, nil)
		record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(fmt.Sprintf("[{%q: 1}]", column)))
		must.Succeed(err)
		w := must.Value(ipc.NewFileWriter(&out, ipc.WithSchema(schema)))
		must.Succeed(w.Write(record))
		must.Succeed(w.Close())
	case "avro":
		schema := fmt.Sprintf(`{"type": "record", "name": "r", "fields": [{"name": %q, "type": %q}]}`, column, pick("long", "int"))
		w := must.Value(ocf.NewWriter(&out, avro.MustParse(schema)))
		must.Succeed(w.Encode(map[string]any{column: 1}))
		must.Succeed(w.Close())
	default:
		return l.parquet(fmt.Sprintf("SELECT 1::%s AS %s", pick("BIGINT", "INTEGER"), column))
	}
	return out.Bytes()
}

func TestEveryFormatFollowsTheSameRules(t *testing.T) {
	onDiskAndS3(t, func(l *lake) {
		for format, extension := range map[string]string{"parquet": ".pq", "arrow": ".Feather", "avro": ".avro"} {
			wide := l.oneRow(format, "a", true)
			l.write(format+"/k=1/one"+extension, wide)
			l.write(format+"/k=2/000000_0", l.oneRow(format, "A", false))
			l.write(format+"/k=2/notes.json", []byte("{}"))
			l.write(format+"/k=2/README", []byte("about the data"))
			m, files := l.discover(format)
			got := fmt.Sprintf("%s %s %s %s %d %d", m.Source.Format, m.Columns[0].Type, m.Columns[1].Name, m.Columns[1].Type, len(files), files[1].Rows())
			if got != format+" BIGINT k BIGINT 2 1" {
				l.Errorf("got %s", got)
			}

			l.write(format+".data", wide)
			if m, _ := l.discover(format + ".data"); m.Source.Format != format {
				l.Errorf("%s was taken for %s", format, m.Source.Format)
			}
			l.write(format+"/stray"+extension, wide)
			l.wantRefusal(l.path(format), errs.DatatypeMismatch, "stray"+extension, "one"+extension)
			l.remove(format + "/stray" + extension)
			for _, data := range [][]byte{[]byte("<html>Not found</html>"), wide[:len(wide)-3]} {
				l.write(format+"/k=3/bad"+extension, data)
				l.wantRefusal(l.path(format), errs.BadFileFormat, "bad"+extension)
			}
		}
	})
}

func TestAFolderOfSeveralFormatsNeedsTheOption(t *testing.T) {
	onDiskAndS3(t, func(l *lake) {
		formats := []string{"arrow", "avro", "parquet"}
		for _, format := range formats {
			l.write("named/a."+format, l.oneRow(format, "a", true))
			l.write("bare/"+format, l.oneRow(format, "a", true))
		}
		l.wantRefusal(l.path("named"), errs.DatatypeMismatch, "mixes formats", `a.arrow" is Arrow`, `a.avro" is Avro`)
		l.wantRefusal(l.path("bare"), errs.DatatypeMismatch, "mixes formats", `arrow" is Arrow`, `avro" is Avro`)
		l.wantFiles("named/*.avro", "named/a.avro")
		for _, l.options.Format = range formats {
			l.wantFiles("named", "named/a."+l.options.Format)
			l.wantFiles("bare", "bare/"+l.options.Format)
		}
		l.wantRefusal(l.path("named/a.avro"), errs.BadFileFormat, "a.avro", "is not Parquet: it is Avro")
		l.write("misnamed/a.parquet", l.oneRow("arrow", "a", true))
		l.options.Format = "arrow"
		l.wantRefusal(l.path("misnamed"), errs.UndefinedFile, "no Arrow files")
		l.wantFiles("misnamed/*", "misnamed/a.parquet")
	})
}

func TestOtherFormatsAreRefusedByName(t *testing.T) {
	l := newLake(t)
	for _, file := range [][3]string{
		{"a.orc", "ORC\x00", "ORC"}, {"000000_0", "ORC\x00", "ORC"}, {"a.seq", "SEQ\x06", "SequenceFile"}, {"part-00000", "SEQ\x06", "SequenceFile"},
		{"a.arrows", "\xff\xff\xff\xff", "Arrow stream"},
	} {
		folder := "of " + file[0]
		l.write(folder+"/"+file[0], []byte(file[1]))
		l.wantRefusal(l.path(folder), errs.FeatureNotSupported, file[2]+" sources are not supported")
		l.wantRefusal(l.path(folder+"/*"), errs.FeatureNotSupported, file[2]+" sources are not supported")
		l.put(folder+"/b.parquet", "SELECT 1")
		l.wantRefusal(l.path(folder), errs.DatatypeMismatch, "mixes formats", file[2])
	}
}

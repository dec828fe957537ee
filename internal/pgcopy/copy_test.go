package pgcopy

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5/pgtype"
	pg "github.com/pganalyze/pg_query_go/v6"
	"pgregory.net/rapid"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

var variants = []string{
	"format text", "header, delimiter '|', null ''", "format csv", "format csv, header, null 'N', quote '''', escape '\\'", "format binary",
}

func optionsOf(t testing.TB, text string) *Options {
	tree, err := pg.Parse("COPY t FROM STDIN (" + text + ")")
	if err != nil {
		t.Fatal(err)
	}
	options, err := ParseOptions(tree.Stmts[0].Stmt.GetCopyStmt().Options, true)
	if err != nil {
		t.Fatal(err)
	}
	return options
}

func namesOf(width int) []string { return []string{"a", "b\n", `"`}[:width] }

func write(o *Options, width int, rows [][]any) ([]byte, error) {
	encoders := make([]pgvalue.ColumnEncoder, width)
	for i := range encoders {
		encoders[i], _ = pgvalue.NewColumnEncoder(types.Of(types.Varchar), pgtype.TextOID, pgvalue.Text, nil)
	}
	var out bytes.Buffer
	w, err := o.NewWriter(namesOf(width), encoders)
	for _, step := range []func() error{func() error { return w.Begin(&out) }, func() error { return w.Write(pgvalue.BatchOf(rows, width)) }, w.End} {
		if err == nil {
			err = step()
		}
	}
	return out.Bytes(), err
}

// read takes the data a byte at a time, so that every lookahead crosses a read.
func read(o *Options, width int, data []byte) (rows [][]any, err error) {
	r, err := o.NewReader(namesOf(width), []uint32{pgtype.TextOID, pgtype.TextOID, pgtype.TextOID})
	if err != nil {
		return nil, err
	}
	for r.Begin(iotest.OneByteReader(bytes.NewReader(data))); ; {
		row, err := r.Next()
		if row == nil {
			return rows, err
		}
		rows = append(rows, row)
	}
}

func checkRoundTrip(t rapid.TB, o *Options, width int, rows [][]any) {
	data, err := write(o, width, rows)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := read(o, width, data); err != nil || len(got)+len(rows) > 0 && !reflect.DeepEqual(got, rows) {
		t.Fatalf("%q came back from %q as %q, %v", rows, data, got, err)
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	value := rapid.OneOf(rapid.Just[any](nil), rapid.StringOfN(rapid.RuneFrom([]rune("\\.N\n\r\t,|\"'é\b")), 1, 4, -1).AsAny())
	for _, variant := range variants {
		o := optionsOf(t, variant)
		rapid.Check(t, func(r *rapid.T) {
			width := rapid.IntRange(1, 3).Draw(r, "width")
			checkRoundTrip(r, o, width, rapid.SliceOf(rapid.SliceOfN(value, width, width)).Draw(r, "rows"))
		})
	}
}

func TestALongRowIsRefused(t *testing.T) {
	r, _ := optionsOf(t, "format csv").NewReader(namesOf(1), nil)
	r.Begin(strings.NewReader(`"` + strings.Repeat("a", maxRowBytes+1)))
	if _, err := r.Next(); !errs.Has(err, errs.LimitExceeded) {
		t.Errorf("got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	var options []*Options
	for i, variant := range variants {
		options = append(options, optionsOf(f, variant))
		data, _ := write(options[i], 2, [][]any{{"a\\\"\n", nil}, {"N", "é"}})
		f.Add(uint8(i), data)
	}
	f.Fuzz(func(t *testing.T, variant uint8, data []byte) {
		o := options[int(variant)%len(options)]
		rows, err := read(o, 2, data)
		if errs.Has(err, errs.Internal) {
			t.Fatalf("bad input is reported as a bug: %v", err)
		}
		// Text has no way to write a value that looks like NULL.
		if o.format != text || o.null != "" {
			checkRoundTrip(t, o, 2, rows)
		}
	})
}

func TestAnEncodingLosesNoByte(t *testing.T) {
	for _, c := range []struct{ encoding, data, want, code string }{
		{"latin2", "\xb1\x85", "ą\u0085", ""},
		{"win1252", "\x80", "€", ""},
		{"koi8-r", "\xd6", "ж", ""},
		{"win1252", "\x81", "", errs.UntranslatableCharacter},
		{"latin1", "\x00", "", errs.InvalidEncoding},
	} {
		rows, err := read(optionsOf(t, "format csv, encoding '"+c.encoding+"'"), 1, []byte(c.data+"\n"))
		if c.code != "" && !errs.Has(err, c.code) || c.code == "" && (err != nil || !reflect.DeepEqual(rows, [][]any{{c.want}})) {
			t.Errorf("%q in %s gives %q, %v", c.data, c.encoding, rows, err)
		}
	}
}

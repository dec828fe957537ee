package doc

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/errs"
)

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct{ text, code string }{
		{nested(mostDepth), ""},
		{nested(mostDepth + 1), errs.TooComplex},
		{"1e131071", ""},
		{"1e131072", errs.NumericOutOfRange},
		{"1e-16384", errs.NumericOutOfRange},
		{"0e99999999999999999999", errs.NumericOutOfRange},
		{"[" + strings.Repeat("1e100000,", 200) + "1]", errs.LimitExceeded},
	} {
		if _, err := Parse(c.text); (err != nil || c.code != "") && !errs.Has(err, c.code) {
			t.Errorf("%.30s: got %v, want %q", c.text, err, c.code)
		}
	}
	if _, err := Raw(nested(mostDepth + 1)).WithoutNulls(); !errs.Has(err, errs.TooComplex) {
		t.Errorf("stripping a deep document: %v", err)
	}
}

// A file's JSON column may hold anything, so Raw must be safe on any text, and agree with Parse on the valid.
func FuzzRawAgreesWithParse(f *testing.F) {
	for _, seed := range []string{
		` {"b": [1, {"c": "]\\"}], "a" : 1e1, "\u0061": null} `, `["\ud83d\ude00", -0.0, true ]`,
		`{"a`, `{"a"`, `{"a":`, `[1,,]`, `[}]`, `["\`, `{]]`, `"`, "\x01", "",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := Check(text); !errs.Has(err, errs.TooComplex) && (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("Check gives %v", err)
		}
		raw := RawOf(text)
		_, _ = raw.WithoutNulls()
		_, _ = raw.Member("a", false).Text()
		_, _ = raw.Element(-1).Text()
		v, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(v.String()); err != nil || again.String() != v.String() || !bytes.Equal(again.SortKey(), v.SortKey()) {
			t.Fatalf("%s is read back as %s: %v", v, again, err)
		}
		for i, want := range v.Items {
			part := raw.Element(i)
			if v.Kind == Object {
				part = raw.Member(v.Keys[i], false)
			}
			if got, err := Parse(string(part)); err != nil || got.String() != want.String() {
				t.Fatalf("item %d is %q, not %s", i, part, want)
			}
		}
	})
}

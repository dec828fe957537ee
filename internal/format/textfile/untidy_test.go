package textfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

type record struct {
	name, zip string
	cents     int
	at        time.Time
}

// records gives a table, and what reading it must give. Only its last row has the letter and the day that settle a file.
func records(r *rand.Rand) (table []record, want string) {
	for range 5 + r.IntN(60) {
		at := time.Date(2024, time.Month(1+r.IntN(12)), 1+r.IntN(12), r.IntN(24), r.IntN(60), r.IntN(60), 0, time.UTC)
		table = append(table, record{pick(r, "Ann", "a, b", "x;y|z", `say "hi"`, "two\nlines", "tab\there"), fmt.Sprintf("%05d", r.IntN(9999)), r.IntN(1e9), at})
	}
	table = append(table, record{"Zoë €", "00001", 125, time.Date(2024, 12, 31, 23, 0, 0, 0, time.UTC)})
	want = "id BIGINT|name VARCHAR|zip VARCHAR|price DOUBLE|day DATE|at TIMESTAMP"
	for i, row := range table {
		want += fmt.Sprintf("\n%d|%s|%s|%v|%s|%s", 1<<60+i, row.name, row.zip, float64(row.cents)/100, row.at.Format(time.DateOnly), row.at.Format("2006-01-02T15:04:05"))
	}
	return table, want
}

func saveCSV(r *rand.Rand, table []record) string {
	delimiter, ends := pick(r, ",", ";", "\t", "|"), pick(r, []string{"\n"}, []string{"\r\n"}, []string{"\r"}, []string{"\n", "\r\n", "\r"})
	marks := pick(r, [2]string{".", ""}, [2]string{",", ""}, [2]string{".", ","}, [2]string{",", "."}, [2]string{",", "\u00a0"}, [2]string{".", "'"})
	date := pick(r, time.DateOnly, "02/01/2006", "1/2/2006", "02.01.2006", "02-Jan-2006", "January 2, 2006", "2006/01/02")
	clock := pick(r, " 15:04:05", " 3:04:05 PM", " 15:04:05.000")
	quoteAll, trailing, escape, padding := r.IntN(4) == 0, pick(r, "", "", delimiter), pick(r, `""`, `""`, `\"`), pick(r, "", " ")
	text := pick(r, "", "", "sep="+delimiter+ends[0]) + pick(r, "", "", "Sales"+ends[0], "Sales, north"+ends[0]+ends[0], "Sales"+strings.Repeat(delimiter, 5)+ends[0])
	line := func(fields ...string) {
		for i, field := range fields {
			if quoteAll || strings.ContainsAny(field, delimiter+"\"\n") {
				fields[i] = `"` + strings.ReplaceAll(field, `"`, escape) + `"`
			}
		}
		text += strings.Join(fields, delimiter) + trailing + pick(r, ends...)
		if r.IntN(10) == 0 {
			text += strings.Repeat(delimiter, pick(r, 0, 5)) + pick(r, ends...)
		}
	}
	line("id", padding+"name", "zip"+padding, "price", "day", "at")
	for i, row := range table {
		whole := fmt.Sprint(row.cents / 100)
		for at := len(whole) - 3; at > 0; at -= 3 {
			whole = whole[:at] + marks[1] + whole[at:]
		}
		line(fmt.Sprint(1<<60+i), row.name, row.zip, fmt.Sprintf("%s%s%s%02d", padding, whole, marks[0], row.cents%100), row.at.Format(date), row.at.Format(date+clock))
	}
	return pick(r, text, strings.TrimRight(text, "\r\n"))
}

func saveJSON(r *rand.Rand, table []record) string {
	end, date := pick(r, "\n", "\r\n", "\n\n"), pick(r, time.DateOnly, "02/01/2006")
	gap := pick(r, "", " ", end)
	var objects []string
	for i, row := range table {
		name, _ := json.Marshal(row.name)
		objects = append(objects, fmt.Sprintf(`{%s"id":%d,%[1]s"%[3]s":%s,"zip":%q,"price":%d.%02d,"day":%q,"at":%q}`,
			gap, 1<<60+i, []string{"name", "NAME"}[i%2], name, row.zip, row.cents/100, row.cents%100, row.at.Format(date), row.at.Format(date+"T15:04:05")))
	}
	return pick(r, strings.Join(objects, end), strings.Join(objects, end)+end, "["+strings.Join(objects, ","+gap)+"]"+end)
}

func compress(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestUntidyFilesGiveOneResult(t *testing.T) {
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 0))
		table, want := records(r)
		isJSON, text := seed%4 == 0, saveCSV(r, table)
		if isJSON {
			text = saveJSON(r, table)
		}
		saved, err := pick[encoding.Encoding](r, unicode.UTF8, unicode.UTF8BOM, charmap.Windows1252, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
			unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		if n := r.IntN(20); n == 0 {
			saved = compress(saved)
		} else if n == 1 {
			saved = string(zstd.EncodeTo(nil, []byte(saved)))
		}
		if got, _, err := load(t, isJSON, nil, pick(r, 16, 300, groupBytes), saved); got != want {
			t.Fatalf("seed %d: %v\nof %.900q\ngot  %.500q\nwant %.500q", seed, err, text, got, want)
		}
	}
}

// Whatever registration accepts must be readable, which load checks.
func TestDamagedFilesAreRefusedOrRead(t *testing.T) {
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 1))
		table, _ := records(r)
		text := []byte(saveCSV(r, table[len(table)-4:]))
		if seed%3 == 0 {
			text = []byte(saveJSON(r, table[len(table)-4:]))
		}
		for range 1 + r.IntN(3) {
			text[r.IntN(len(text))] = pick(r, []byte("\"\\,.;\n\r 09e-[]{}:\xe9")...)
		}
		if _, _, err := load(t, seed%3 == 0, nil, pick(r, 16, groupBytes), string(text)); err != nil && (!strings.Contains(err.Error(), `"f0"`) || strings.Contains(err.Error(), "unexpectedly")) {
			t.Fatalf("seed %d: %v\n%q", seed, err, text)
		}
	}
}

func TestBadRowsAreNamedByPhysicalLine(t *testing.T) {
	start := "a,b\r\n" + strings.Repeat("1,\"x\ny\"\n\n", 100)
	whole := compress(start)
	for content, want := range map[string]string{
		start + "1,2,3\n":                    "line 302: the row has 3 fields",
		start + "100 rows":                   "line 302: the row has 1 field",
		start + "Total,x":                    "line 302: \"Total,x\" looks like a footer",
		start + "a,b\n":                      "line 302: the header is repeated",
		start + "\ufeff\"a\",\"b\"\n":        "line 302: the header is repeated",
		start + "1,\"x\n2,y\n":               "line 302: a quote is opened",
		start + "1,é\n2,\xe9\n":              "line 303: the byte 0xe9",
		start + "1,\x00":                     "line 302: there is a zero byte",
		whole[:len(whole)-4]:                 "the gzip stream is cut short",
		"BZh91AY&SY":                         "bzip2",
		"{\"a\":1}\n\n{\"a\":\n":             "line 3: the JSON is not valid",
		"{\"a\":1,\"A\":2}":                  "line 1: the key \"A\"",
		"[{\"a\":1},\n{\"a\":2}":             "line 2: the JSON is not valid",
		"[{\"a\":1},\n{\"a\":2},":            "closing ]",
		"{\"a\":" + strings.Repeat("[", 1e6): "nested more than",
	} {
		for _, size := range []int{64, groupBytes} {
			if _, _, err := load(t, content[0] == '{' || content[0] == '[', nil, size, content); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
}

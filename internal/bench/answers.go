package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// roundingError is how far two sums of the same floats may differ, as a share of their size.
const roundingError = 1e-9

// singleError is that of a query in which DuckDB multiplies a decimal by a real in single precision.
// PostgreSQL does so in double, and so does Weft.
var singleError = map[string]float64{"nothing to prune": 1e-7}

// tiedColumn has the sort key of each query whose ORDER BY can tie, by its name.
var tiedColumn = map[string]int{"top fleets since April": 1}

// answer is DuckDB's. A value is nil, a float64 or text.
type answer struct {
	Rows    [][]any
	Seconds float64
}

// askDuckDB answers queries from the source files, and times each some more runs.
func (b *bench) askDuckDB(ctx context.Context, queries []query, runs int) (version string, answers []answer, err error) {
	texts := make([]string, len(queries))
	for i, q := range queries {
		texts[i] = q.text
	}
	encoded, err := json.Marshal(texts)
	if err != nil {
		return "", nil, err
	}
	file := filepath.Join(b.scratch, "queries.json")
	if err := os.WriteFile(file, encoded, 0o666); err != nil {
		return "", nil, err
	}
	line, err := b.runScript(ctx, "queries.py", b.trips, file, strconv.Itoa(runs))
	if err != nil {
		return "", nil, err
	}
	var printed struct {
		Version string
		Answers []answer
	}
	if err := json.Unmarshal([]byte(line), &printed); err != nil || len(printed.Answers) != len(queries) {
		return "", nil, fmt.Errorf("queries.py printed %.200q", line)
	}
	return printed.Version, printed.Answers, nil
}

func checkAnswer(ctx context.Context, conn *pgconn.PgConn, q query, want answer) error {
	results, err := conn.Exec(ctx, q.text).ReadAll()
	if err == nil {
		err = compareRows(q, results[0], want.Rows)
	}
	if err != nil {
		return fmt.Errorf("%s: %s: %w\n%s", q.class, q.name, err, q.text)
	}
	return nil
}

// compareRows wants the same rows in the same order. Rows that tie may swap, and those that tie
// with the last may have been cut off by a LIMIT.
func compareRows(q query, got *pgconn.Result, want [][]any) error {
	if len(got.Rows) != len(want) {
		return fmt.Errorf("a wrong answer: %d rows, and not %d", len(got.Rows), len(want))
	}
	for i, row := range got.Rows {
		same := func(other []any) bool {
			equal := len(row) == len(other)
			for c := 0; equal && c < len(row); c++ {
				equal = q.sameValue(row[c], got.FieldDescriptions[c].DataTypeOID, other[c])
			}
			return equal
		}
		if same(want[i]) {
			continue
		}
		key, canTie := tiedColumn[q.name]
		if canTie && q.sameValue(row[key], got.FieldDescriptions[key].DataTypeOID, want[i][key]) &&
			(slices.ContainsFunc(want, same) || want[i][key] == want[len(want)-1][key] && !slices.ContainsFunc(want, func(other []any) bool { return other[0] == string(row[0]) })) {
			continue
		}
		return fmt.Errorf("a wrong answer: row %d is %q, and not %v", i+1, row, want[i])
	}
	return nil
}

func (q query) sameValue(got []byte, oid uint32, want any) bool {
	if got == nil || want == nil {
		return got == nil && want == nil
	}
	if number, isFloat := want.(float64); isFloat {
		x, err := strconv.ParseFloat(string(got), 64)
		if oid == pgtype.Float4OID {
			return err == nil && float32(x) == float32(number)
		}
		return err == nil && math.Abs(x-number) <= max(roundingError, singleError[q.name])*math.Abs(number)
	}
	text, _ := want.(string)
	if oid == pgtype.NumericOID {
		x, gotOK := new(big.Rat).SetString(string(got))
		y, wantOK := new(big.Rat).SetString(text)
		return gotOK && wantOK && x.Cmp(y) == 0
	}
	// Versions of DuckDB differ in whether date_trunc gives a date.
	const midnight = " 00:00:00"
	return strings.TrimSuffix(string(got), midnight) == strings.TrimSuffix(text, midnight)
}

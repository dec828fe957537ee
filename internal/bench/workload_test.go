package bench

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

func TestEveryVariedConstantIsInAQuery(t *testing.T) {
	queries, err := readQueries()
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(otherConstants(rand.New(rand.NewPCG(1, 0)), 1000), 2) {
		if !slices.ContainsFunc(queries, func(q query) bool { return strings.Contains(q.text, pair[0]) }) {
			t.Errorf("no query has %q", pair[0])
		}
	}
}

func TestAnswersMayDifferOnlyByRoundingAndTies(t *testing.T) {
	want := [][]any{{"a", "9.50", 0.1}, {"b", "9.50", nil}, {"c", "2.00", 1.0}}
	for text, same := range map[string]bool{
		"a 9.5 0.10000000000001,b 9.5 NULL,c 2 1": true,
		"b 9.5 NULL,a 9.5 0.1,d 2 7":              true,
		"a 9.5 0.1001,b 9.5 NULL,c 2 1":           false,
		"a 9.51 0.1,b 9.5 NULL,c 2 1":             false,
		"a 9.5 0.1,b 9.5 0,c 2 1":                 false,
		"a 9.5 0.1,b 9.5 NULL,c 2 7":              false,
		"a 9.5 0.1,c 2 1,b 9.5 NULL":              false,
		"a 9.5 0.1,b 9.5 NULL":                    false,
	} {
		got := &pgconn.Result{FieldDescriptions: []pgconn.FieldDescription{
			{DataTypeOID: pgtype.TextOID}, {DataTypeOID: pgtype.NumericOID}, {DataTypeOID: pgtype.Float8OID},
		}}
		for line := range strings.SplitSeq(text, ",") {
			row := make([][]byte, 3)
			for i, value := range strings.Fields(line) {
				if value != "NULL" {
					row[i] = []byte(value)
				}
			}
			got.Rows = append(got.Rows, row)
		}
		if err := compareRows(query{name: "top fleets since April"}, got, want); (err == nil) != same {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

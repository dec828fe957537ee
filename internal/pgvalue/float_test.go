package pgvalue

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weftdb/weft/internal/testenv"
)

func TestFloatsAreSpelledAsPostgreSQLSpellsThem(t *testing.T) {
	conn, err := pgx.Connect(t.Context(), testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(context.Background())
	random := rand.New(rand.NewPCG(1, 2))
	for size, name := range map[int]string{32: "float4", 64: "float8"} {
		var values []float64
		add := func(v float64) {
			if size == 32 {
				v = float64(float32(v))
			}
			values = append(values, v)
		}
		for exponent := -1074; exponent < 1024; exponent++ {
			add(math.Ldexp(1, exponent))
		}
		for range 10000 {
			short, _ := strconv.ParseFloat(strconv.Itoa(random.IntN(2000)-1000)+"e"+strconv.Itoa(random.IntN(40)-10), 64)
			add(short)
			add(math.Float64frombits(random.Uint64()))
			add(math.Ldexp(random.Float64(), random.IntN(90)))
		}
		var want []string
		if err := conn.QueryRow(t.Context(), "SELECT $1::float8[]::"+name+"[]::text[]", values).Scan(&want); err != nil {
			t.Fatal(err)
		}
		for i, v := range values {
			if got := appendFloat(nil, v, size); string(got) != want[i] {
				t.Fatalf("%s %x: got %s, want %s", name, v, got, want[i])
			}
		}
	}
}

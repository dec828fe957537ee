package arrowvec_test

import (
	"runtime"
	"testing"

	"github.com/weftdb/weft/internal/arrowvec"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestABatchAllocatesLittleMoreThanItsSize(t *testing.T) {
	const batchBytes = 32 << 20
	conn := ducktest.Connect(t)
	result := must.Value(conn.Query(t.Context(), "SELECT i, repeat('x', 100) AS s FROM range(1000000) t(i)"))
	defer result.Close()
	builder := arrowvec.NewBuilder(must.Value(arrowvec.Schema(result.Columns())))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for builder.Bytes() < batchBytes {
		chunk := must.Value(result.Next(t.Context()))
		if err := builder.Append(chunk, 0, chunk.Len); err != nil {
			t.Fatal(err)
		}
		builder.Expect(1<<30, batchBytes)
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 2*batchBytes {
		t.Errorf("a batch of %d bytes allocated %d", builder.Bytes(), after.TotalAlloc-before.TotalAlloc)
	}
}

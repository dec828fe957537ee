// Package ducktest gives tests a plain DuckDB, to make their data and to judge their results.
package ducktest

import (
	"testing"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

// Connect opens a database in memory, which lasts until the test ends.
func Connect(t testing.TB) *duck.Conn {
	t.Helper()
	return connect(t, nil)
}

// ConnectOneThread is Connect for a test that needs rows and sums in one order.
func ConnectOneThread(t testing.TB) *duck.Conn {
	t.Helper()
	return connect(t, map[string]string{"threads": "1"})
}

func connect(t testing.TB, settings map[string]string) *duck.Conn {
	t.Helper()
	db := must.Checked(duck.Open("", settings))(t)
	t.Cleanup(db.Close)
	conn := must.Checked(db.Connect())(t)
	t.Cleanup(conn.Close)
	return conn
}

// EachChunk passes on the chunks of a query's result, and returns its columns.
func EachChunk(t testing.TB, query string, use func([]types.Type, *duck.Chunk) error) []types.Column {
	t.Helper()
	result := must.Checked(Connect(t).Query(t.Context(), query))(t)
	defer result.Close()
	var schema []types.Type
	for _, c := range result.Columns() {
		schema = append(schema, c.Type)
	}
	for {
		chunk := must.Checked(result.Next(t.Context()))(t)
		if chunk == nil {
			return result.Columns()
		}
		must.Check(t, use(schema, chunk))
	}
}

package duck_test

import (
	"testing"

	"github.com/weftdb/weft/internal/duck"
)

// cmd/weft-release writes the notices for these. The TPC's generators must not be among them.
func TestOnlyTheKnownExtensionsAreLinked(t *testing.T) {
	err := duck.WithConn(nil, func(conn *duck.Conn) error {
		rows, err := conn.All(t.Context(), "SELECT string_agg(extension_name, ' ' ORDER BY extension_name) FROM duckdb_extensions() WHERE loaded")
		if want := "autocomplete core_functions icu json parquet"; err == nil && rows[0][0] != want {
			t.Errorf("got %v, want %s", rows[0][0], want)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

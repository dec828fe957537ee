package keyindex_test

import (
	"fmt"
	"testing"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/ducktest"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/tree"
)

// fixture is an index of the table t, whose row i lies at the position {i / 1000, i / 100, i}.
type fixture struct {
	*testing.T
	conn    *duck.Conn
	store   store.Store
	shape   *keyindex.Shape
	built   manifest.BuiltIndex
	columns []rows.Vector
}

func newFixture(t *testing.T, count int, selected string, keys int, sizes keyindex.Sizes) *fixture {
	f := &fixture{T: t}
	f.conn, f.store = ducktest.ConnectOneThread(t), must.Checked(store.OpenLocal(t.TempDir()))(t)
	f.query("CREATE TABLE t AS SELECT %s, (i // 1000)::INT AS f, i // 100 AS blk, i FROM (SELECT i, (hash(i) >> 1)::BIGINT AS h FROM range(%d) r(i))", selected, count)
	result, err := f.conn.Query(t.Context(), "FROM t")
	must.Check(f, err)
	defer result.Close()
	index, columns := &manifest.Index{}, result.Columns()
	for i, c := range columns[:len(columns)-3] {
		if i < keys {
			index.Keys = append(index.Keys, manifest.IndexKey{Column: c.Name})
		} else {
			index.Include = append(index.Include, c.Name)
		}
	}
	f.shape, err = keyindex.NewShape(columns, index)
	must.Check(f, err)
	batch := rows.NewBatch(f.shape.Types())
	for {
		chunk, err := result.Next(t.Context())
		if must.Check(f, err); chunk == nil {
			break
		}
		must.Check(f, batch.Append(chunk))
	}
	f.write(batch, sizes)
	return f
}

func (f *fixture) write(batch *rows.Batch, sizes keyindex.Sizes) {
	f.columns = make([]rows.Vector, len(f.shape.Columns))
	for i := range f.columns {
		f.columns[i].Load(rows.Runs{batch.All()}, i)
	}
	created := 0
	w := keyindex.NewWriter(f.shape, sizes, func() (store.Writer, error) {
		created++
		return f.store.CreateScratch(f.Context(), fmt.Sprintf("%05d.parquet", created))
	})
	defer w.Abort()
	must.Check(f, w.Add(rows.Runs{batch.All()}))
	files, err := w.Finish()
	must.Check(f, err)
	f.built, err = keyindex.WriteTop(f.Context(), f.store, "top", f.shape, sizes, files, int64(batch.Len))
	must.Check(f, err)
}

func (f *fixture) query(format string, args ...any) [][]any {
	f.Helper()
	found, err := f.conn.All(f.Context(), fmt.Sprintf(format, args...))
	must.Check(f, err)
	return found
}

func (f *fixture) reader() *keyindex.Reader {
	return keyindex.NewReader(tree.NewCache(f.store, 1<<30), f.shape, &f.built)
}

func (f *fixture) value(column, row int) keyindex.Value {
	switch v := &f.columns[column]; {
	case v.IsNull(row):
		return keyindex.Value{Null: true}
	case v.Narrow:
		return keyindex.Value{Value: ordinal.Value{N: v.Numbers[row]}}
	default:
		return keyindex.Value{Value: ordinal.Value{S: v.Text(row)}}
	}
}

// lookup returns the rows found, after checking each entry against its row.
func (f *fixture) lookup(r *keyindex.Reader, s keyindex.Selection) (found []int64, _ error) {
	var wanted []int
	for column := range f.shape.Values {
		if !f.shape.Columns[column].Type.IsNested() {
			wanted = append(wanted, column)
		}
	}
	for entries, err := range r.Lookup(f.Context(), s, wanted...) {
		if err != nil {
			return nil, err
		}
		for i := range entries.Len() {
			at := entries.Position(i)
			if found = append(found, at.Row); at != (keyindex.Position{File: int(at.Row / 1000), Block: at.Row / 100, Row: at.Row}) {
				f.Fatalf("an entry has the position %+v", at)
			}
			for _, column := range wanted {
				if got, want := entries.Value(column, i), f.value(column, int(at.Row)); got != want {
					f.Fatalf("column %d of row %d is %+v, not %+v", column, at.Row, got, want)
				}
			}
		}
	}
	return found, nil
}

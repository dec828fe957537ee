package pgcatalog

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

func inPublic(name string) manifest.Name { return manifest.Name{Schema: PublicSchema, Name: name} }

func snapshotOf(relations ...*Relation) *Snapshot {
	return NewSnapshot([]*Schema{{Name: PublicSchema}}, relations, NewRoutines(Functions()))
}

func oneOfEach() *Snapshot {
	id := []string{"id"}
	return snapshotOf(
		&Relation{
			Name: inPublic("t"), Identity: "t", Kind: KindTable, Comment: "a table", Comments: map[string]string{"id": "a column"},
			Columns: []Column{
				{Name: "id", Type: def.Type("int4"), NotNull: true, Identity: "a", Sequence: "s"},
				{Name: "tags", Type: def.Type("text[]"), Default: "'{}'"},
			},
			Constraints: []Constraint{
				{Name: "p", Kind: PrimaryKey, Columns: id}, {Name: "c", Kind: Check, Columns: id, Check: "id > 0"},
				{Name: "f", Kind: ForeignKey, Columns: id, References: "t", ReferencedColumns: id},
			},
		},
		&Relation{Name: inPublic("v"), Identity: "v", Kind: KindView, Query: "TABLE t", Reads: []manifest.Name{inPublic("t")}},
		&Relation{Name: inPublic("i"), Identity: "i", Kind: KindIndex, Index: &Index{Table: "t", Keys: []IndexKey{{Column: "id"}}}},
		&Relation{Name: inPublic("s"), Identity: "s", Kind: KindSequence, Sequence: &Sequence{Type: "int4"}},
		&Relation{Name: inPublic("z"), Identity: "z", Kind: KindSequence, Sequence: &Sequence{Type: "int8"}},
	)
}

func fits(value any, t types.Type) bool {
	switch v := value.(type) {
	case nil:
		return true
	case []any:
		return t.ID == types.List && !slices.ContainsFunc(v, func(element any) bool { return !fits(element, t.Fields[0].Type) })
	case int64:
		return t.IsInteger() || t.IsTime()
	}
	goTypes := map[types.ID]any{types.Boolean: true, types.Varchar: "", types.Float: float32(0), types.Interval: types.Span{}}
	return reflect.TypeOf(value) == reflect.TypeOf(goTypes[t.ID])
}

func TestEveryTableHasRowsOfItsColumnsTypes(t *testing.T) {
	snapshot, user := oneOfEach(), User{Name: "weft", OID: ownerOID, Superuser: true, Login: true}
	session := &Session{
		Database: "weft", User: user, Users: []User{user},
		Snapshot:  func() (*Snapshot, error) { return snapshot, nil },
		Cursors:   func() []Cursor { return []Cursor{{Name: "c"}} },
		Settings:  func() []Setting { return []Setting{{Name: "jit"}} },
		RowCounts: func() (map[manifest.Name]int64, error) { return nil, nil },
		Zones:     func() ([][]any, error) { return [][]any{{"UTC", "UTC", types.Span{}, false}}, nil },
	}
	filled := 0
	for _, table := range catalogTables() {
		rows, err := table.Rows(session)
		if err != nil {
			t.Fatal(err)
		}
		filled += min(len(rows), 1)
		for _, values := range rows {
			for i, c := range table.Columns {
				if !fits(values[i], c.Type) {
					t.Fatalf("%s.%s is %s, and has %#v", table.Name, c.Name, c.Type, values[i])
				}
			}
		}
	}
	if want := len(sharedRows) + len(sessionRows); filled != want {
		t.Errorf("%d tables have rows, want %d", filled, want)
	}
}

func TestOIDsAreDistinctAndFollowFromIdentities(t *testing.T) {
	tables := func(count int, prefix string) (list []*Relation) {
		for i := range count {
			list = append(list, &Relation{Name: inPublic(fmt.Sprint(prefix, i)), Identity: fmt.Sprint(i / 2), Kind: KindTable})
		}
		return list
	}
	few, many := snapshotOf(tables(1, "old")...), snapshotOf(tables(1000, "new")...)
	if before, after := few.relationsByName[inPublic("old0")].oid, many.relationsByName[inPublic("new0")].oid; before != after {
		t.Errorf("a table's OID went from %d to %d", before, after)
	}
	for _, r := range many.relations {
		if many.RelationAt(int64(r.oid)) != r {
			t.Errorf("%s shares the OID %d", r.Name, r.oid)
		}
	}
}

package pgtree_test

import (
	"slices"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/pgtree"
)

const query = `WITH w AS (SELECT a) SELECT f(b ORDER BY c) OVER (PARTITION BY d), 0, '', NULL::int FROM w
	UNION (WITH v AS (SELECT e) SELECT (SELECT g)) ORDER BY h`

func parse(t *testing.T, text string) *pg.Node {
	t.Helper()
	parsed, err := pg.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Stmts[0].Stmt
}

func columnsIn(tree *pg.Node, descend func(*pg.Node) bool) (names []string) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if column := n.GetColumnRef(); column != nil {
			names = append(names, pgtree.LastName(column.Fields))
		}
		return descend(n)
	})
	slices.Sort(names)
	return names
}

func everywhere(*pg.Node) bool { return true }

func TestWalkReachesEveryPart(t *testing.T) {
	if got := columnsIn(parse(t, query), everywhere); !slices.Equal(got, []string{"a", "b", "c", "d", "e", "g", "h"}) {
		t.Errorf("found %v", got)
	}
	outsideCalls := func(n *pg.Node) bool { return n.GetFuncCall() == nil }
	if got := columnsIn(parse(t, query), outsideCalls); !slices.Equal(got, []string{"a", "e", "g", "h"}) {
		t.Errorf("found %v outside calls", got)
	}
}

func TestWalkGoesOnIntoAReplacement(t *testing.T) {
	got := columnsIn(parse(t, "SELECT f(old)"), func(n *pg.Node) bool {
		if n.GetFuncCall() != nil {
			n.Node = pgtree.Not(pgtree.Column("new")).Node
		}
		return true
	})
	if !slices.Equal(got, []string{"new"}) {
		t.Errorf("found %v", got)
	}
}

func TestCloneSharesNothing(t *testing.T) {
	tree := parse(t, query)
	clone := pgtree.Clone(tree)
	if !proto.Equal(tree, clone) {
		t.Fatal("the clone differs")
	}
	pgtree.Walk(clone, func(n *pg.Node) bool {
		if s := n.GetString_(); s != nil {
			s.Sval = "changed"
		}
		if s := n.GetAConst().GetSval(); s != nil {
			s.Sval = "changed"
		}
		return true
	})
	if !proto.Equal(tree, parse(t, query)) {
		t.Error("a change to the clone reached the original")
	}
}

func TestEqualIgnoresOnlyLocations(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"a+1", "  (A) + 1", true}, {"a + 1", "a + 2", false}, {"0", "''", false}, {"0", "NULL", false},
		{"f(a)", "f(a, a)", false}, {"f(a)", "f(DISTINCT a)", false}, {"f(a)", "f(a) OVER ()", false}, {"a::int", "a::bigint", false},
	} {
		if got := pgtree.Equal(parse(t, "SELECT "+c.a), parse(t, "SELECT "+c.b)); got != c.want {
			t.Errorf("Equal(%s, %s) = %v", c.a, c.b, got)
		}
	}
}

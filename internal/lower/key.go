package lower

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/types"
)

// Key returns what stands for a lowered value in a unique index: values that are equal have the same bytes there.
// If they have already, it is the same node.
func Key(env *Env, value *pg.Node, t types.Type) (key *pg.Node, err error) {
	l := &lowerer{Env: env, scope: &scope{}, copied: new(int)}
	err = l.attempt(func() { key = l.comparable(expr{Node: value, Type: t}).Node })
	return key, err
}

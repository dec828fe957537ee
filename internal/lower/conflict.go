package lower

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// UniqueKey is a primary key, a unique constraint or a unique index. One on expressions has no Columns.
type UniqueKey struct {
	Name    string
	Columns []string
}

// conflictKeys returns the keys that ON CONFLICT is about, and spells a constraint's name as its columns.
func conflictKeys(t target, conflict *pg.OnConflictClause) []UniqueKey {
	keys, infer := must(t.Keys()), conflict.Infer
	if infer == nil {
		return keys
	}
	if infer.Conname != "" {
		i := slices.IndexFunc(keys, func(k UniqueKey) bool { return k.Name == infer.Conname })
		if i < 0 {
			fail(errs.New(errs.UndefinedObject, "constraint %q for table %q does not exist", infer.Conname, t.name))
		}
		for _, name := range keys[i].Columns {
			infer.IndexElems = append(infer.IndexElems, &pg.Node{Node: &pg.Node_IndexElem{IndexElem: &pg.IndexElem{Name: name}}})
		}
		infer.Conname = ""
	}
	var names []string
	for _, n := range infer.IndexElems {
		names = append(names, n.GetIndexElem().Name)
	}
	slices.Sort(names)
	if i := slices.IndexFunc(keys, func(k UniqueKey) bool { return slices.Equal(slices.Sorted(slices.Values(k.Columns)), names) }); i >= 0 {
		return keys[i : i+1]
	}
	return nil
}

const proposedAlias = "proposed"

// proposed are the rows of an INSERT. Their columns are those that it names, and then each row's number.
type proposed struct {
	query   *pg.SelectStmt
	columns []string
}

func (p *proposed) at(i int) *pg.Node { return pgtree.Column(proposedAlias, fmt.Sprint("column", i)) }

func (p *proposed) first(count int) (columns []*pg.Node) {
	for i := range count {
		columns = append(columns, p.at(i))
	}
	return columns
}

func (p *proposed) of(key UniqueKey) (values []*pg.Node) {
	for _, name := range key.Columns {
		values = append(values, p.at(slices.Index(p.columns, name)))
	}
	return values
}

func (p *proposed) from(width int) *pg.Node {
	alias := &pg.Alias{Aliasname: proposedAlias}
	for i := range width {
		alias.Colnames = append(alias.Colnames, pg.MakeStrNode(fmt.Sprint("column", i)))
	}
	return pgtree.Subquery(pgtree.Query(p.query), alias)
}

// keep leaves the rows that pass a test, in which $1 is a value computed over them all and $2 says that the key has a NULL.
func (p *proposed) keep(l *lowerer, test string, value *pg.Node, key UniqueKey) {
	width := len(p.columns) + 1
	var nulls []*pg.Node
	for _, part := range p.of(key) {
		nulls = append(nulls, pgtree.IsNull(part))
	}
	p.query = extended(p.from(width), value)
	p.query = selectOf(p.first(width), p.from(width+1))
	p.query.WhereClause = l.template(test, boolean, expr{Node: p.at(width)}, expr{Node: pgtree.Or(nulls...)}).Node
}

// settleRepeats sees to rows of one INSERT that have the same key. DuckDB would silently keep just one
// of them, even where that key is NULL or the statement says DO UPDATE.
func (l *lowerer) settleRepeats(s *pg.InsertStmt, t target) {
	query := s.SelectStmt.GetSelectStmt()
	single := query == nil || len(query.ValuesLists) == 1
	if single && s.OnConflictClause.Infer.GetConname() == "" {
		return
	}
	keys := conflictKeys(t, s.OnConflictClause)
	if single || len(keys) == 0 || slices.ContainsFunc(keys, func(k UniqueKey) bool { return len(k.Columns) == 0 }) {
		return
	}
	p := propose(s, t, keys)
	number := len(p.columns)
	if s.OnConflictClause.Action == pg.OnConflictAction_ONCONFLICT_UPDATE {
		p.keep(l, `CASE WHEN $1 = 1 THEN true
			WHEN $2 THEN raise('0A000', 'ON CONFLICT DO UPDATE cannot take several rows with the same key that has a NULL: insert those separately')
			ELSE raise('21000', 'ON CONFLICT DO UPDATE command cannot affect row a second time') END`,
			windowed(pgtree.Call("count", p.at(number)), p.of(keys[0])), keys[0])
	} else {
		var absent []*pg.Node
		for _, key := range keys {
			absent = append(absent, pgtree.Not(isStored(s.Relation, key, p.of(key))))
		}
		p.query = extended(p.from(number + 1))
		p.query.WhereClause, s.OnConflictClause = pgtree.And(absent...), nil
		for _, key := range keys {
			p.keep(l, "$1 = 1 OR $2", windowed(pgtree.Call("row_number"), p.of(key), p.at(number)), key)
		}
	}
	rows := selectOf(p.first(number), p.from(number+1))
	rows.SortClause = []*pg.Node{ascending(p.at(number))}
	s.SelectStmt = pgtree.Query(rows)
}

// propose spells out the defaults that the keys and VALUES leave to the table.
func propose(s *pg.InsertStmt, t target, keys []UniqueKey) *proposed {
	p, defaults := &proposed{query: s.SelectStmt.GetSelectStmt()}, must(t.Defaults())
	defaultOf := func(name string) *pg.Node {
		value := pgtree.Null()
		if text := defaults[name]; text != "" {
			value = pgtree.RawExpr(text)
		}
		return def.Held(expr{Node: value}, t.Columns[types.Find(t.Columns, name)].Type).Node
	}
	for i, n := range s.Cols {
		p.columns = append(p.columns, n.GetResTarget().Name)
		for _, row := range p.query.ValuesLists {
			if cells := row.GetList().Items; cells[i].GetSetToDefault() != nil {
				cells[i] = defaultOf(p.columns[i])
			}
		}
	}
	given := p.from(len(p.columns))
	var more []*pg.Node
	for _, key := range keys {
		for _, name := range key.Columns {
			if !slices.Contains(p.columns, name) {
				p.columns, s.Cols, more = append(p.columns, name), append(s.Cols, pgtree.Target(nil, name)), append(more, defaultOf(name))
			}
		}
	}
	p.query = extended(given, append(more, windowed(pgtree.Call("row_number"), nil))...)
	return p
}

func isStored(table *pg.RangeVar, key UniqueKey, values []*pg.Node) *pg.Node {
	const alias = "stored"
	from := pgtree.Clone(pgtree.Table(table))
	from.GetRangeVar().Alias = &pg.Alias{Aliasname: alias}
	for i, name := range key.Columns {
		values[i] = pgtree.Op("=", pgtree.Column(alias, name), values[i])
	}
	query := extended(from)
	query.WhereClause = pgtree.And(values...)
	return &pg.Node{Node: &pg.Node_SubLink{SubLink: &pg.SubLink{SubLinkType: pg.SubLinkType_EXISTS_SUBLINK, Subselect: pgtree.Query(query)}}}
}

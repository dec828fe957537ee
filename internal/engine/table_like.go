package engine

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

// The parts of a table that LIKE may include, as PostgreSQL's parser numbers them.
const (
	likeComments = 1 << iota
	_
	likeConstraints
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
)

// addLike copies the columns of another relation, and whatever else the clause includes.
func (t *draft) addLike(like *pg.TableLikeClause) error {
	source, err := t.need(like.Relation)
	if err != nil {
		return err
	}
	model, err := t.modelOf(source)
	if err != nil {
		return err
	}
	includes := func(part uint32) bool { return like.Options&part != 0 }
	for _, c := range model.Columns {
		if c.Generated && !includes(likeGenerated) || !c.Generated && !includes(likeDefaults) {
			c.Default, c.Generated = "", false
		}
		owned := c.Sequence
		if c.Sequence = ""; !includes(likeIdentity) {
			c.Identity = ""
		}
		if c.Identity != "" {
			name := source.name
			name.Name, c.Sequence = owned, t.chooseName([]string{c.Name}, "seq")
			err = t.buildSequence(t.beside(c.Sequence), sequenceDefinition(t.known.byName[name]).Sequence)
		}
		if err == nil {
			err = t.appendColumn(c)
		}
		if err != nil {
			return err
		}
		if includes(likeComments) {
			t.commentOnColumn(c.Name, model.Comments[c.Name])
		}
	}
	for _, k := range model.Constraints {
		if k.Comment = ""; k.HasIndex() && includes(likeIndexes) {
			k.Name = t.nameFor(k)
		} else if k.Kind != pgcatalog.Check || !includes(likeConstraints) {
			continue
		}
		t.Constraints = append(t.Constraints, k)
	}
	if includes(likeIndexes) {
		for _, index := range t.known.indexesOf(source) {
			copied := indexDefinition(index).Index
			t.setAside(placed(t.beside(t.nameForIndex(copied)), kindIndex), &definition{Index: copied})
		}
	}
	return nil
}

// modelOf describes any relation that has columns as if it were a table.
func (x *execution) modelOf(r *relation) (*definition, error) {
	var columns []types.Column
	var err error
	switch {
	case r.kind == kindTable:
		return x.defineTable(r)
	case r.damage != nil:
		return nil, r.damage
	case r.dataset != nil:
		columns = r.dataset.Columns
	case r.view != nil:
		columns, err = x.viewColumns(r)
	case r.system != nil:
		columns = r.system.columns
	case r.kind == kindSystem:
		columns = pgcatalog.Lookup(r.name).Columns
	default:
		return nil, wrongKind(r, kindTable)
	}
	return &definition{Columns: x.storable(columns)}, err
}

// storable gives columns types that hold any value of their PostgreSQL types, where a query's need only hold its own.
func (x *execution) storable(columns []types.Column) []pgcatalog.Column {
	stored := pgcatalog.PlainColumns(columns)
	for i := range stored {
		if t := &stored[i].Type; !x.speaksDuckDB() {
			*t = widest(*t)
		} else if t.ID == types.Null || t.ID == types.Unknown {
			*t = types.Of(types.Integer)
		}
	}
	return stored
}

func widest(t types.Type) types.Type {
	if t.ID == types.List {
		t.Fields = []types.Column{{Name: t.Fields[0].Name, Type: widest(t.Fields[0].Type)}}
		return t
	}
	name := pgtypes.Name(t)
	if name == "unknown" {
		return types.Of(types.Varchar)
	}
	if t.IsInteger() || t.ID == types.Enum || t.ID == types.Decimal && t.As != "" {
		wide, _ := pgtypes.Named(name)
		wide.Modifiers = t.Modifiers
		return wide
	}
	return t
}

package pgcatalog

import (
	"cmp"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/weftdb/weft/internal/manifest"
)

const (
	ownerOID    = 10
	systemOID   = 11
	btreeOID    = 403
	databaseOID = 16384
	// Some clients read an OID into a signed integer, and take the low ones for the system's.
	firstUserOID, lastUserOID = databaseOID + 1, math.MaxInt32
)

var builtInSchemas = map[string]uint32{SystemSchema: systemOID, PublicSchema: 2200, InformationSchema: 13207}

// Snapshot is the catalog at one moment. It is safe for concurrent use.
type Snapshot struct {
	routines    *Routines
	schemas     []*Schema
	relations   []*Relation
	constraints []*constraint

	schemasByName   map[string]*Schema
	relationsByName map[manifest.Name]*Relation
	// objects has each schema, relation and constraint by its OID.
	objects map[uint32]any
	// built maps the name of a catalog table to its rows, if those are the same for every session.
	built sync.Map
}

type constraint struct {
	Constraint
	oid                      uint32
	table, index, referenced *Relation
}

// NewSnapshot takes over the schemas and relations, and adds those of the catalog itself.
func NewSnapshot(schemas []*Schema, relations []*Relation, routines *Routines) *Snapshot {
	s := &Snapshot{
		routines: routines, schemas: append(schemas, &Schema{Name: SystemSchema}, &Schema{Name: InformationSchema}),
		schemasByName: map[string]*Schema{}, relationsByName: map[manifest.Name]*Relation{}, objects: map[uint32]any{},
	}
	slices.SortFunc(s.schemas, func(a, b *Schema) int { return cmp.Compare(a.Name, b.Name) })
	for _, schema := range s.schemas {
		if schema.oid = builtInSchemas[schema.Name]; schema.oid == 0 {
			schema.oid = s.number("schema "+schema.Name, schema)
		}
		s.schemasByName[schema.Name], s.objects[schema.oid] = schema, schema
	}
	for _, t := range catalogTables() {
		s.add(t.relation())
	}
	slices.SortFunc(relations, func(a, b *Relation) int {
		return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name.Name, b.Name.Name))
	})
	for _, r := range relations {
		s.add(r)
	}
	for _, r := range relations {
		s.addConstraints(r)
	}
	for _, r := range s.relations {
		if r.Index != nil {
			s.attachIndex(r)
		}
	}
	return s
}

// number gives an object the OID that follows from its identity, or the next that is free.
func (s *Snapshot) number(identity string, object any) uint32 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(identity))
	for n := hash.Sum64(); ; n++ {
		if oid := uint32(firstUserOID + n%(lastUserOID-firstUserOID)); s.objects[oid] == nil {
			s.objects[oid] = object
			return oid
		}
	}
}

func (s *Snapshot) add(r *Relation) {
	// A dataset is outside transactions, so its schema may be newer than the one that is looking.
	if r.schema = s.schemasByName[r.Schema]; r.schema == nil {
		return
	}
	if r.oid == 0 {
		r.oid = s.number(r.Identity, r)
	}
	if r.Kind == KindView {
		r.ruleOID = s.number(r.Identity+" rule", struct{}{})
	}
	s.relations, s.relationsByName[r.Name], s.objects[r.oid] = append(s.relations, r), r, r
}

func (s *Snapshot) addConstraints(r *Relation) {
	for _, defined := range r.Constraints {
		c := &constraint{Constraint: defined, table: r, referenced: s.beside(r, defined.References)}
		c.oid = s.number(r.Identity+" constraint "+c.Name, c)
		s.constraints = append(s.constraints, c)
		if !c.HasIndex() {
			continue
		}
		c.index = &Relation{
			Name: manifest.Name{Schema: r.Schema, Name: c.Name}, Identity: r.Identity + " index " + c.Name, Kind: KindIndex,
			Index: &Index{Table: r.Name.Name, Unique: true}, constraint: c,
		}
		for _, name := range c.Columns {
			c.index.Index.Keys = append(c.index.Index.Keys, IndexKey{Column: name})
		}
		s.add(c.index)
	}
}

func (s *Snapshot) attachIndex(index *Relation) {
	index.table = s.beside(index, index.Index.Table)
	index.table.indexes = append(index.table.indexes, index)
	for _, key := range index.Index.allKeys() {
		column := Column{Name: "expr", Type: key.Type}
		if function, _, _ := strings.Cut(key.Expression, "("); lookLikeCall.MatchString(key.Expression) {
			column.Name = function
		}
		if number := index.table.attnum(key.Column); number > 0 {
			column = Column{Name: key.Column, Type: index.table.Columns[number-1].Type}
		}
		index.Columns = append(index.Columns, column)
	}
}

// allKeys has the included columns after the keys.
func (i *Index) allKeys() []IndexKey {
	keys := slices.Clone(i.Keys)
	for _, name := range i.Include {
		keys = append(keys, IndexKey{Column: name})
	}
	return keys
}

// beside finds a relation in the same schema as another.
func (s *Snapshot) beside(r *Relation, name string) *Relation {
	return s.relationsByName[manifest.Name{Schema: r.Schema, Name: name}]
}

// attnum counts from 1, and is 0 for no column.
func (r *Relation) attnum(column string) int {
	return 1 + slices.IndexFunc(r.Columns, func(c Column) bool { return c.Name == column })
}

func (r *Relation) attnums(columns []string) (numbers []any) {
	for _, name := range columns {
		numbers = append(numbers, r.attnum(name))
	}
	return numbers
}

func (r *Relation) temporary() bool { return r.Schema == TempSchema }

// oidOrZero is for a reference that may be absent.
func (r *Relation) oidOrZero() uint32 {
	if r == nil {
		return 0
	}
	return r.oid
}

// target is the key that a foreign key references, or nil.
func (c *constraint) target() *constraint {
	if c.referenced == nil {
		return nil
	}
	wanted := slices.Sorted(slices.Values(c.ReferencedColumns))
	for _, index := range c.referenced.indexes {
		if key := index.constraint; key != nil && slices.Equal(slices.Sorted(slices.Values(key.Columns)), wanted) {
			return key
		}
	}
	return nil
}

// RelationAt returns nil if no relation has the OID.
func (s *Snapshot) RelationAt(oid int64) *Relation { return objectAt[Relation](s, oid) }

// objectAt returns nil if no T has the OID.
func objectAt[T any](s *Snapshot, oid any) *T {
	object, _ := s.objects[uint32(oid.(int64))].(*T)
	return object
}

package pgcatalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/pgtypes"
)

const (
	heapOID   = 2
	pageBytes = 8192
)

func namespaces(s *Snapshot, add func(row)) {
	for _, schema := range s.schemas {
		add(row{"oid": schema.oid, "nspname": schema.Name, "nspowner": ownerOID})
	}
}

func classes(s *Snapshot, add func(row)) {
	methods := map[Kind]int{KindTable: heapOID, KindIndex: btreeOID}
	keyed := map[*Relation]bool{}
	for _, c := range s.constraints {
		if c.Kind == ForeignKey {
			keyed[c.table], keyed[c.referenced] = true, true
		}
	}
	for _, r := range s.relations {
		checks := 0
		for _, c := range r.Constraints {
			checks += either(c.Kind == Check, 1, 0)
		}
		add(row{
			"oid": r.oid, "relname": r.Name.Name, "relnamespace": r.schema.oid, "relowner": ownerOID, "relam": methods[r.Kind],
			"relfilenode": either(r.Kind == KindView, 0, r.oid), "relpages": min(r.Bytes/pageBytes, lastUserOID),
			"reltuples": either(r.ReadOnly || r.Kind == KindIndex, float32(r.Rows), -1), "relhasindex": len(r.indexes) > 0,
			"relpersistence": either(r.temporary(), "t", either(r.Unlogged, "u", "p")), "relkind": r.Kind, "relnatts": len(r.Columns),
			// In PostgreSQL triggers uphold foreign keys, so psql looks for those only where this is set.
			"relhastriggers": keyed[r], "relchecks": checks, "relhasrules": r.Kind == KindView,
			"reloptions": r.Options, "relispopulated": true, "relreplident": either(r.Kind == KindTable && r.schema.oid != systemOID, "d", "n"),
		})
	}
}

func attributes(s *Snapshot, add func(row)) {
	for _, r := range s.relations {
		for i, c := range r.Columns {
			t := c.pgType()
			add(row{
				"attrelid": r.oid, "attname": c.Name, "atttypid": t.OID, "attstattarget": -1, "attlen": t.Size, "attnum": i + 1,
				"attndims": either(t.element != nil, 1, 0), "attcacheoff": -1, "atttypmod": pgtypes.Modifier(c.Type),
				"attbyval": t.byValue(), "attalign": t.alignment(), "attstorage": t.storage(), "attnotnull": c.NotNull,
				"atthasdef": c.Default != "", "attidentity": c.Identity, "attgenerated": either(c.Generated, "s", ""),
				"attislocal": true, "attcollation": t.collation(),
			})
		}
	}
}

// defaults holds each expression as text, which pg_get_expr hands back.
func defaults(s *Snapshot, add func(row)) {
	oid := firstUserOID
	for _, r := range s.relations {
		for i, c := range r.Columns {
			if c.Default != "" {
				add(row{"oid": oid, "adrelid": r.oid, "adnum": i + 1, "adbin": c.Default})
				oid++
			}
		}
	}
}

func constraints(s *Snapshot, add func(row)) {
	for _, c := range s.constraints {
		r := row{
			"oid": c.oid, "conname": c.Name, "connamespace": c.table.schema.oid, "contype": c.Kind, "convalidated": true,
			"conrelid": c.table.oid, "conindid": c.index.oidOrZero(), "conislocal": true, "connoinherit": c.Kind != Check,
			"confupdtype": " ", "confdeltype": " ", "confmatchtype": " ", "conkey": c.table.attnums(c.Columns),
			"conbin": when(c.Kind == Check, "("+c.Check+")"),
		}
		if key := c.target(); key != nil {
			r["confrelid"], r["conindid"], r["confkey"] = c.referenced.oid, key.index.oid, c.referenced.attnums(c.ReferencedColumns)
			r["confupdtype"], r["confdeltype"], r["confmatchtype"] = cmp.Or(c.OnUpdate, "a"), cmp.Or(c.OnDelete, "a"), "s"
		}
		add(r)
	}
}

func indexes(s *Snapshot, add func(row)) {
	for _, r := range s.relations {
		if r.Index == nil {
			continue
		}
		var keys, collations, classes, options []any
		var expressions []string
		for i, key := range r.Index.allKeys() {
			if keys = append(keys, r.table.attnum(key.Column)); i >= len(r.Index.Keys) {
				continue
			}
			t := r.Columns[i].pgType()
			collations, classes = append(collations, t.collation()), append(classes, operatorClassOf(t))
			options = append(options, either(key.Descending, 1, 0)+either(key.NullsFirst, 2, 0))
			if key.Column == "" {
				expressions = append(expressions, key.Expression)
			}
		}
		add(row{
			"indexrelid": r.oid, "indrelid": r.table.oid, "indnatts": len(keys), "indnkeyatts": len(r.Index.Keys), "indisunique": r.Index.Unique,
			"indisprimary": r.constraint != nil && r.constraint.Kind == PrimaryKey, "indimmediate": true, "indisvalid": true, "indisready": true,
			"indislive": true, "indkey": keys, "indcollation": collations, "indclass": classes, "indoption": options,
			"indexprs": orNull(strings.Join(expressions, ", ")), "indpred": when(r.Index.Predicate != "", "("+r.Index.Predicate+")"),
		})
	}
}

func sequences(s *Snapshot, add func(row)) {
	for _, r := range s.relations {
		if q := r.Sequence; q != nil {
			add(row{
				"seqrelid": r.oid, "seqtypid": typeCalled(q.Type).OID, "seqstart": q.Start, "seqincrement": q.Increment,
				"seqmax": q.Max, "seqmin": q.Min, "seqcache": 1, "seqcycle": q.Cycle,
			})
		}
	}
}

func rules(s *Snapshot, add func(row)) {
	for _, r := range s.relations {
		if r.Kind == KindView {
			add(row{
				"oid": r.ruleOID, "rulename": "_RETURN", "ev_class": r.oid, "ev_type": "1", "ev_enabled": "O", "is_instead": true,
				"ev_qual": "<>", "ev_action": r.Query,
			})
		}
	}
}

// dependencies has a view depend on whole relations, where PostgreSQL names their columns.
func dependencies(s *Snapshot, add func(row)) {
	depend := func(class string, oid uint32, on *Relation, column int, kind string) {
		add(row{"classid": classOID(class), "objid": oid, "refclassid": classOID("pg_class"), "refobjid": on.oid, "refobjsubid": column, "deptype": kind})
	}
	for _, r := range s.relations {
		if r.Kind == KindView {
			depend("pg_rewrite", r.ruleOID, r, 0, "i")
		}
		for _, name := range r.Reads {
			if read := s.relationsByName[name]; read != nil {
				depend("pg_rewrite", r.ruleOID, read, 0, "n")
			}
		}
		for i, c := range r.Columns {
			if owned := s.beside(r, c.Sequence); owned != nil {
				depend("pg_class", owned.oid, r, i+1, either(c.Identity == "", "a", "i"))
			}
			if r.Index != nil && r.constraint == nil {
				depend("pg_class", r.oid, r.table, r.table.attnum(c.Name), "a")
			}
		}
		if r.constraint != nil {
			add(row{"classid": classOID("pg_class"), "objid": r.oid, "refclassid": classOID("pg_constraint"), "refobjid": r.constraint.oid, "deptype": "i"})
		}
	}
	for _, c := range s.constraints {
		for _, name := range c.Columns {
			depend("pg_constraint", c.oid, c.table, c.table.attnum(name), "a")
		}
		if key := c.target(); key != nil {
			depend("pg_constraint", c.oid, key.index, 0, "n")
		}
	}
}

// commentOn returns the comment on an object, and the catalog table that lists it.
func commentOn(object any) (comment, class string) {
	switch o := object.(type) {
	case *Schema:
		return o.Comment, "pg_namespace"
	case *Relation:
		return o.Comment, "pg_class"
	case *constraint:
		return o.Comment, "pg_constraint"
	}
	return "", ""
}

func descriptions(s *Snapshot, add func(row)) {
	var described []uint32
	for oid, object := range s.objects {
		if comment, _ := commentOn(object); comment != "" {
			described = append(described, oid)
		}
	}
	slices.Sort(described)
	for _, oid := range described {
		comment, class := commentOn(s.objects[oid])
		add(row{"objoid": oid, "classoid": classOID(class), "description": comment})
	}
	for _, r := range s.relations {
		for i, c := range r.Columns {
			if comment := r.Comments[c.Name]; comment != "" {
				add(row{"objoid": r.oid, "classoid": classOID("pg_class"), "objsubid": i + 1, "description": comment})
			}
		}
	}
}

package pgcatalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
)

const (
	defaultCollation, cCollation = 100, 950
	// modifierHeader is added to a length or a precision in a type's modifier.
	modifierHeader = 4
)

// pseudoTypes are those that only the signature of a function can have.
var pseudoTypes = []pgtypes.Info{
	{Name: "cstring", OID: 2275, Size: -2}, {Name: "any", OID: 2276, Size: 4, Shown: `"any"`}, {Name: "anyarray", OID: 2277, Size: -1},
	{Name: "trigger", OID: 2279, Size: 4}, {Name: "internal", OID: 2281, Size: 8}, {Name: "anyelement", OID: 2283, Size: 4},
	{Name: "anynonarray", OID: 2776, Size: 4}, {Name: "anycompatible", OID: 5077, Size: 4}, {Name: "anycompatiblearray", OID: 5078, Size: -1},
}

// pgType is a row of pg_type.
type pgType struct {
	pgtypes.Info
	// element is set for an array.
	element *pgType
}

type typeList struct {
	all    []*pgType
	byOID  map[uint32]*pgType
	byName map[string]*pgType
}

var knownTypes = sync.OnceValue(func() typeList {
	list := typeList{byOID: map[uint32]*pgType{}, byName: map[string]*pgType{}}
	for _, info := range slices.Concat(pgtypes.All, pseudoTypes) {
		info.Category, info.Shown = cmp.Or(info.Category, 'P'), cmp.Or(info.Shown, info.Name)
		t := &pgType{Info: info}
		if list.all = append(list.all, t); t.ArrayOID != 0 {
			array := pgtypes.Info{Name: "_" + t.Name, OID: t.ArrayOID, Size: -1, Category: either[byte](t.Category == 'P', 'P', 'A')}
			list.all = append(list.all, &pgType{Info: array, element: t})
		}
	}
	slices.SortFunc(list.all, func(a, b *pgType) int { return cmp.Compare(a.OID, b.OID) })
	for _, t := range list.all {
		list.byOID[t.OID], list.byName[t.Name] = t, t
	}
	return list
})

// typeCalled takes a name as package pgtypes gives it.
func typeCalled(name string) *pgType {
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		name = "_" + element
	}
	return knownTypes().byName[name]
}

func typeAt(oid any) *pgType { return knownTypes().byOID[uint32(oid.(int64))] }

func (c Column) pgType() *pgType { return knownTypes().byOID[pgtypes.OID(c.Type)] }

// parseType reads a type as a cast spells it.
func parseType(text string) (*pgType, error) {
	// No name is longer, and the parser has no guard against deep nesting.
	const longest = 200
	var name *pg.TypeName
	if len(text) <= longest {
		if parsed, err := pg.Parse("SELECT NULL::" + text); err == nil && len(parsed.Stmts) == 1 {
			if targets := parsed.Stmts[0].Stmt.GetSelectStmt().GetTargetList(); len(targets) == 1 && targets[0].GetResTarget().GetName() == "" {
				name = targets[0].GetResTarget().GetVal().GetTypeCast().GetTypeName()
			}
		}
	}
	if name == nil {
		return nil, errs.New(errs.Syntax, "invalid type name %q", text)
	}
	parts := pgtree.Strings(name.Names)
	t := typeCalled(pgtree.LastName(name.Names) + either(len(name.ArrayBounds) > 0, "[]", ""))
	if t == nil || len(parts) > 1 && parts[0] != SystemSchema {
		return nil, errs.New(errs.UndefinedObject, "type %q does not exist", strings.Join(parts, "."))
	}
	return t, nil
}

// intervalFields has the fields that an interval may be limited to, by their mask.
var intervalFields = map[int64]string{
	0x4: "year", 0x2: "month", 0x8: "day", 0x400: "hour", 0x800: "minute", 0x1000: "second", 0x6: "year to month",
	0x408: "day to hour", 0xc08: "day to minute", 0x1c08: "day to second", 0xc00: "hour to minute", 0x1c00: "hour to second",
	0x1800: "minute to second",
}

const anyPrecision = 0xffff

// format spells the type with a modifier, which is -1 for none.
func (t *pgType) format(modifier int64) string {
	if t.element != nil {
		return t.element.format(modifier) + "[]"
	}
	if modifier < 0 {
		return t.Shown
	}
	switch t.Name {
	case "varchar", "bpchar":
		return fmt.Sprintf("%s(%d)", t.Shown, modifier-modifierHeader)
	case "bit", "varbit":
		return fmt.Sprintf("%s(%d)", t.Shown, modifier)
	case "numeric":
		precision, scale := numericDigits(modifier)
		return fmt.Sprintf("numeric(%d,%d)", precision, scale)
	case "time", "timetz", "timestamp", "timestamptz":
		return strings.Replace(t.Shown, " ", fmt.Sprintf("(%d) ", modifier), 1)
	case "interval":
		text := strings.TrimSpace("interval " + intervalFields[modifier>>16])
		if precision := modifier & anyPrecision; precision != anyPrecision {
			text += fmt.Sprintf("(%d)", precision)
		}
		return text
	}
	return t.Shown
}

// numericDigits unpacks a modifier, whose scale is 11 bits with a sign.
func numericDigits(modifier int64) (precision, scale int64) {
	modifier -= modifierHeader
	return modifier >> 16, (modifier&0x7ff ^ 0x400) - 0x400
}

// formatType is format_type. A bare "character" or "bit" would mean a length of 1.
func formatType(t *pgType, modifier any) string {
	given, isGiven := modifier.(int64)
	if bare := map[string]string{"bpchar": "bpchar", "_bpchar": "bpchar[]", "bit": `"bit"`, "_bit": `"bit"[]`}[t.Name]; bare != "" && given < 0 {
		return bare
	}
	return t.format(either(isGiven, given, -1))
}

func (t *pgType) is(names ...string) bool { return slices.Contains(names, t.Name) }

func (t *pgType) collation() uint32 {
	switch {
	case t.element != nil:
		return t.element.collation()
	case t.is("name"):
		return cCollation
	case t.Category == 'S' || t.is("pg_node_tree"):
		return defaultCollation
	}
	return 0
}

func (t *pgType) byValue() bool { return t.Size > 0 && t.Size <= 8 }

func (t *pgType) alignment() string {
	switch {
	case t.element != nil:
		return either(t.element.alignment() == "d", "d", "i")
	case t.Size == 8 || t.is("interval", "timetz", "record", "anyarray", "anycompatiblearray"):
		return "d"
	case t.Size == 2:
		return "s"
	case t.Size == 1 || t.Size == -2 || t.is("name", "uuid"):
		return "c"
	}
	return "i"
}

func (t *pgType) storage() string {
	if t.Size != -1 || t.is("int2vector", "oidvector") {
		return "p"
	}
	return either(t.is("numeric"), "m", "x")
}

// routine names one of the functions that read and write values: "in", "out", "recv" or "send". It is "" if there is none.
func (t *pgType) routine(direction string) string {
	textOnly := t.is("aclitem", "any", "trigger", "internal", "anyelement", "anynonarray", "anycompatible")
	switch {
	case t.element != nil:
		return "array_" + direction
	case textOnly && (direction == "recv" || direction == "send"):
		return ""
	case strings.IndexByte("DTVP", t.Category) >= 0 || t.is("json", "jsonb", "jsonpath", "numeric", "uuid", "pg_node_tree"):
		return t.Name + "_" + direction
	}
	return t.Name + direction
}

func typeRows(s *Snapshot, add func(row)) {
	elements := map[string]string{"name": "char", "int2vector": "int2", "oidvector": "oid"}
	for _, t := range knownTypes().all {
		r := row{
			"oid": t.OID, "typname": t.Name, "typnamespace": systemOID, "typowner": ownerOID, "typlen": t.Size, "typbyval": t.byValue(),
			"typtype": either(t.Category == 'P' || t.is("unknown"), "p", "b"), "typcategory": string(t.Category), "typispreferred": t.Preferred,
			"typisdefined": true, "typdelim": ",", "typarray": t.ArrayOID, "typalign": t.alignment(), "typstorage": t.storage(),
			"typtypmod": -1, "typcollation": t.collation(),
		}
		for column, direction := range map[string]string{"typinput": "in", "typoutput": "out", "typreceive": "recv", "typsend": "send"} {
			r[column] = s.routines.oidOf(t.routine(direction))
		}
		if element := cmp.Or(t.element, typeCalled(elements[t.Name])); element != nil {
			r["typelem"], r["typsubscript"] = element.OID, s.routines.oidOf(either(t.is("name"), "raw_", "")+"array_subscript_handler")
		} else if t.is("jsonb") {
			r["typsubscript"] = s.routines.oidOf("jsonb_subscript_handler")
		}
		add(r)
	}
}

// Package pgvalue writes values in PostgreSQL's text and binary formats, and reads parameters.
package pgvalue

import (
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/types"
)

const variableSize = -1

// family is a group of PostgreSQL's types that are spelled alike.
type family int

const (
	// textual values are the same in both formats.
	textual family = iota + 1
	// identifier values are unsigned numbers of 32 bits, which some show as a name.
	identifier
	// vector values are arrays that count from 0, and are shown with blanks between the elements.
	vector
	array
)

var families = map[string]family{
	"text": textual, "varchar": textual, "bpchar": textual, "name": textual, "unknown": textual,
	"json": textual, "pg_node_tree": textual, "aclitem": textual, "void": textual,
	"oid": identifier, "xid": identifier, "regproc": identifier, "regprocedure": identifier, "regclass": identifier,
	"regtype": identifier, "regnamespace": identifier, "regrole": identifier,
	"int2vector": vector, "oidvector": vector,
}

type wireType struct {
	shown  string
	size   int16
	family family
	// element is that of an array or a vector.
	element uint32
}

var wireTypes = func() map[uint32]wireType {
	all := map[uint32]wireType{}
	for _, info := range pgtypes.All {
		t := wireType{shown: info.Shown, size: info.Size, family: families[info.Name]}
		if t.family == vector {
			t.element = pgtypes.Lookup(strings.TrimSuffix(info.Name, "vector")).OID
		}
		all[info.OID] = t
		if info.ArrayOID != 0 {
			all[info.ArrayOID] = wireType{shown: info.Shown + "[]", size: variableSize, family: array, element: info.OID}
		}
	}
	return all
}()

// OID is the PostgreSQL type that t is announced as. A value of no known type is text.
func OID(t types.Type) uint32 {
	if oid := pgtypes.OID(t); oid != pgtype.UnknownOID {
		return oid
	}
	return pgtype.TextOID
}

// heldOID is the type that the values of t would have if it were not announced as another.
func heldOID(t types.Type) uint32 {
	t.As = ""
	return OID(t)
}

// isArray tells a list that is shown as an array from one that is shown as JSON.
func isArray(t *types.Type) bool {
	if !t.IsList() || t.As != "" {
		return t.IsList() && strings.HasSuffix(t.As, "[]")
	}
	element := &t.Fields[0].Type
	return !element.IsNested() || element.As == "record"
}

// dimensionsOf counts those of an array, and returns the type of its elements.
func dimensionsOf(t *types.Type) (element *types.Type, dimensions int) {
	for element, dimensions = &t.Fields[0].Type, 1; element.IsList() && families[element.As] != vector; dimensions++ {
		element = &element.Fields[0].Type
	}
	return element, dimensions
}

// Size is pg_type.typlen: the bytes of a value, or -1 if that varies.
func Size(oid uint32) int16 {
	if t, ok := wireTypes[oid]; ok {
		return t.size
	}
	return variableSize
}

// TypeName spells a type for a cast, as the nearest that both PostgreSQL and DuckDB have.
func TypeName(oid uint32) (name string, ok bool) {
	t, ok := pgtypes.ByOID(oid)
	switch w := wireTypes[oid]; {
	case !ok, oid == pgtype.UnknownOID, t.ID == types.Struct:
		return "", false
	case w.element != 0:
		name, ok = TypeName(w.element)
		return name + "[]", ok
	}
	return wireTypes[heldOID(t)].shown, true
}

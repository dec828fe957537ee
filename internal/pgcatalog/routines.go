package pgcatalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/pgtypes"
)

const (
	// firstRoutineOID is past those that PostgreSQL fixes, and leaves room below its views.
	firstRoutineOID  = 6500
	internalLanguage = 12
)

// fixedRoutines have the OIDs that clients may know by heart.
var fixedRoutines = map[string]uint32{
	"heap_tableam_handler": 3, "bthandler": 330, "array_in": 750, "array_out": 751, "array_recv": 2400, "array_send": 2401,
	"array_subscript_handler": 6179, "raw_array_subscript_handler": 6180, "jsonb_subscript_handler": 6098,
}

// Routines are the rows of pg_proc.
type Routines struct {
	all    []*routine
	byOID  map[uint32]*routine
	byName map[string][]*routine
}

type routine struct {
	def.Function
	oid uint32
}

var (
	callable = regexp.MustCompile(`^([a-z]|_pg_)\w*$`)
	// unlisted has the definitions that stand for syntax or serve others, which no query calls by name.
	unlisted = []string{
		"cast", "comparable", "subscript", "slice", callback, volatileCallback, "format_texts", "restrict_time", "sum_of_intervals",
		"current_catalog", "current_date", "current_role", "current_time", "current_timestamp", "localtime", "localtimestamp", "user",
	}
)

// NewRoutines lists functions, this package's own, and those that pg_type names.
func NewRoutines(functions []def.Function) *Routines {
	all := slices.DeleteFunc(slices.Concat(functions, questionSignatures()), func(f def.Function) bool {
		return !callable.MatchString(f.Name) || slices.Contains(unlisted, f.Name) || strings.HasPrefix(f.Name, "unusual_")
	})
	for name := range fixedRoutines {
		all = append(all, def.SQL(name+"(internal) internal", ""))
	}
	for _, t := range knownTypes().all {
		for _, direction := range []string{"in", "out", "recv", "send"} {
			if name := t.routine(direction); name != "" && t.element == nil {
				all = append(all, def.SQL(name+"(internal) internal", ""))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b def.Function) int { return cmp.Compare(a.Name, b.Name) })
	list := &Routines{byOID: map[uint32]*routine{}, byName: map[string][]*routine{}}
	for i, f := range all {
		r := &routine{f, cmp.Or(fixedRoutines[f.Name], uint32(firstRoutineOID+i))}
		list.all, list.byOID[r.oid], list.byName[r.Name] = append(list.all, r), r, append(list.byName[r.Name], r)
	}
	return list
}

// oidOf is 0 for no function.
func (r *Routines) oidOf(name string) uint32 {
	if found := r.byName[name]; len(found) > 0 {
		return found[0].oid
	}
	return 0
}

func (r *Routines) at(oid any) *routine { return r.byOID[uint32(oid.(int64))] }

// signatureType is the type of a name in a signature, which may be looser than any of PostgreSQL's.
func signatureType(name string) *pgType { return cmp.Or(typeCalled(name), typeCalled("any")) }

// paramType is an array for a variadic list, unless that takes anything.
func (r *routine) paramType(i int) *pgType {
	if r.isVariadic(i) {
		return signatureType(r.Params[i].Type + "[]")
	}
	return signatureType(r.Params[i].Type)
}

func (r *routine) isVariadic(i int) bool { return r.Variadic && i == len(r.Params)-1 }

func (r *routine) arguments(withDefaults bool) string {
	var list []string
	for i, p := range r.Params {
		text := either(r.isVariadic(i), "VARIADIC ", "") + either(p.Name == "", "", Quote(p.Name)+" ") + r.paramType(i).format(-1)
		if withDefaults && p.Default != "" {
			text += " DEFAULT " + p.Default
		}
		list = append(list, text)
	}
	for _, c := range r.Columns {
		list = append(list, "OUT "+Quote(c.Name)+" "+pgtypes.Shown(c.Type))
	}
	return strings.Join(list, ", ")
}

func (r *routine) result() string {
	return either(r.GivesSet, "SETOF ", "") + signatureType(r.Result).format(-1)
}

// signature is how a regprocedure is shown.
func (r *routine) signature() string {
	list := make([]string, len(r.Params))
	for i := range list {
		list[i] = r.paramType(i).format(-1)
	}
	return Quote(r.Name) + "(" + strings.Join(list, ",") + ")"
}

func procedures(s *Snapshot, add func(row)) {
	for _, r := range s.routines.all {
		inputs, defaults, variadic := []any{}, 0, uint32(0)
		var names, modes []any
		for i, p := range r.Params {
			inputs, names, modes = append(inputs, r.paramType(i).OID), append(names, p.Name), append(modes, either(r.isVariadic(i), "v", "i"))
			if p.Default != "" {
				defaults++
			}
			if r.isVariadic(i) {
				variadic = signatureType(p.Type).OID
			}
		}
		all := slices.Clone(inputs)
		for _, c := range r.Columns {
			all, names, modes = append(all, pgtypes.OID(c.Type)), append(names, c.Name), append(modes, "o")
		}
		hasModes := r.Variadic || len(r.Columns) > 0
		add(row{
			"oid": r.oid, "proname": r.Name, "pronamespace": systemOID, "proowner": ownerOID, "prolang": internalLanguage, "prosrc": r.Name,
			"procost": float32(1), "prorows": either[float32](r.GivesSet, 1000, 0), "provariadic": variadic,
			"prokind": either(r.Aggregate, "a", "f"), "proisstrict": !r.TakesNulls && !r.Aggregate, "proretset": r.GivesSet,
			"provolatile": either(r.Volatile, "v", either(r.TakesZone, "s", "i")), "proparallel": "s",
			"pronargs": len(r.Params), "pronargdefaults": defaults, "prorettype": signatureType(r.Result).OID, "proargtypes": inputs,
			"proallargtypes": when(hasModes, all), "proargmodes": when(hasModes, modes),
			"proargnames": when(slices.ContainsFunc(names, func(name any) bool { return name != "" }), names),
		})
	}
}

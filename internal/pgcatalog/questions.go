package pgcatalog

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
)

// question is a function whose answer depends on the session or on the catalog.
type question struct {
	def.Function
	answer answer
	// sessionOnly spares the question a snapshot, and countsRows gives it the tables' sizes too.
	sessionOnly, countsRows bool
}

type answer func(c *catalog, args []any) (any, error)

func ask(signature string, a answer) question {
	return question{Function: def.Built(signature, nil), answer: a}
}

func askSession(signature string, a answer) question {
	q := ask(signature, a)
	q.sessionOnly = true
	return q
}

// about answers for the object whose OID is the first argument, and gives NULL if there is no such T.
func about[T any](value func(*catalog, *T, []any) any) answer {
	return func(c *catalog, args []any) (any, error) {
		if object := objectAt[T](c.Snapshot, args[0]); object != nil {
			return value(c, object, args), nil
		}
		return nil, nil
	}
}

func aboutRoutine(value func(*routine) any) answer {
	return func(c *catalog, args []any) (any, error) {
		if r := c.routines.at(args[0]); r != nil {
			return value(r), nil
		}
		return nil, nil
	}
}

var allQuestions = sync.OnceValue(func() []question {
	return slices.Concat(objectQuestions(), definitionQuestions(), nameQuestions(), privilegeQuestions(), sizeQuestions())
})

var questionsByName = sync.OnceValue(func() map[string][]question {
	byName := map[string][]question{}
	for _, q := range allQuestions() {
		byName[q.Name] = append(byName[q.Name], q)
	}
	return byName
})

func questionSignatures() (signatures []def.Function) {
	for _, q := range allQuestions() {
		signatures = append(signatures, q.Function)
	}
	return signatures
}

// Questions returns the overloads of a function, or of "cast", that ask about the catalog.
// It calls session only for one that is used.
func Questions(name string, session func() (*Session, error)) (overloads []*def.Function) {
	for _, q := range questionsByName()[name] {
		f := q.Unless(func(call *def.Call) (def.Expr, error) {
			c, err := q.prepare(session)
			if err != nil {
				return def.Expr{}, err
			}
			return Answer(call, c.session.OnClose, func(args []any) (any, error) { return q.answer(c, args) })
		})
		overloads = append(overloads, &f)
	}
	return overloads
}

func (q question) prepare(session func() (*Session, error)) (*catalog, error) {
	s, err := session()
	if err != nil || q.sessionOnly {
		return &catalog{session: s}, err
	}
	c, err := s.catalog()
	if err == nil && q.countsRows {
		err = c.countRows()
	}
	return c, err
}

func (r *Relation) needColumn(name string) (int, error) {
	if number := r.attnum(name); number > 0 {
		return number, nil
	}
	return 0, errs.New(errs.UndefinedColumn, "column %q of relation %q does not exist", name, r.Name.Name)
}

func objectQuestions() []question {
	spellType := askSession("format_type(oid, int4) text", func(_ *catalog, args []any) (any, error) {
		switch {
		case args[0] == nil:
			return nil, nil
		case typeAt(args[0]) == nil:
			return either(args[0] == int64(0), "-", "???"), nil
		}
		return formatType(typeAt(args[0]), args[1]), nil
	})
	spellType.TakesNulls = true
	return []question{
		spellType,
		askSession("pg_type_is_visible(oid) bool", func(_ *catalog, args []any) (any, error) { return when(typeAt(args[0]) != nil, true), nil }),
		ask("pg_table_is_visible(oid) bool", about(func(c *catalog, r *Relation, _ []any) any { return c.visible(r) })),
		ask("pg_function_is_visible(oid) bool", aboutRoutine(func(*routine) any { return true })),
		ask("pg_relation_is_updatable(regclass, bool) int4", about(func(_ *catalog, r *Relation, _ []any) any {
			const insertUpdateDelete = 28
			return either(r.writable(), insertUpdateDelete, 0)
		})),
		ask("pg_column_is_updatable(regclass, int2, bool) bool", about(func(_ *catalog, r *Relation, _ []any) any { return r.writable() })),
		ask("pg_my_temp_schema() oid", func(c *catalog, _ []any) (any, error) {
			if schema := c.schemasByName[TempSchema]; schema != nil {
				return schema.oid, nil
			}
			return 0, nil
		}),
		askSession("pg_get_userbyid(oid) name", func(c *catalog, args []any) (any, error) {
			u, err := c.session.user(args[0])
			return either(err == nil, u.Name, fmt.Sprintf("unknown (OID=%d)", args[0])), nil
		}),
	}
}

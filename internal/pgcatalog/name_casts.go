package pgcatalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// nameType is a type such as regclass, which holds an OID and is written as a name.
type nameType struct {
	name        string
	sessionOnly bool
	find        func(c *catalog, text string) (uint32, error)
	// spell gives "" for an OID that is no object's.
	spell func(c *catalog, oid any) string
}

var nameTypes = []nameType{
	{"regclass", false, func(c *catalog, text string) (uint32, error) {
		r, err := c.relationNamed(text)
		return r.oidOrZero(), err
	}, spelling(func(c *catalog, oid any) *Relation { return objectAt[Relation](c.Snapshot, oid) }, (*catalog).spell)},

	{"regtype", true, func(_ *catalog, text string) (uint32, error) {
		t, err := parseType(text)
		if err != nil {
			return 0, err
		}
		return t.OID, nil
	}, spelling(func(_ *catalog, oid any) *pgType { return typeAt(oid) }, func(_ *catalog, t *pgType) string { return t.format(-1) })},

	{"regnamespace", false, findSchema, spelling(func(c *catalog, oid any) *Schema { return objectAt[Schema](c.Snapshot, oid) },
		func(_ *catalog, s *Schema) string { return Quote(s.Name) })},

	{"regrole", true, findUser, func(c *catalog, oid any) string {
		u, err := c.session.user(oid)
		return either(err == nil, Quote(u.Name), "")
	}},

	{"regproc", false, findRoutine, spelling(routineAt, func(c *catalog, r *routine) string {
		return either(len(c.routines.byName[r.Name]) > 1, SystemSchema+".", "") + Quote(r.Name)
	})},

	{"regprocedure", false, findOverload, spelling(routineAt, func(_ *catalog, r *routine) string { return r.signature() })},
}

func spelling[T any](at func(*catalog, any) *T, spell func(*catalog, *T) string) func(*catalog, any) string {
	return func(c *catalog, oid any) string {
		if object := at(c, oid); object != nil {
			return spell(c, object)
		}
		return ""
	}
}

func routineAt(c *catalog, oid any) *routine { return c.routines.at(oid) }

func simpleName(text string) (string, error) {
	if parts, _ := splitName(text); len(parts) == 1 {
		return parts[0], nil
	}
	return "", errs.New(errs.InvalidName, "invalid name syntax")
}

func findSchema(c *catalog, text string) (uint32, error) {
	name, err := simpleName(text)
	if err != nil {
		return 0, err
	}
	schema, err := c.schemaNamed(name)
	if err != nil {
		return 0, err
	}
	return schema.oid, nil
}

func findUser(c *catalog, text string) (uint32, error) {
	name, err := simpleName(text)
	if err != nil {
		return 0, err
	}
	u, err := c.session.user(name)
	return u.OID, err
}

func (c *catalog) routinesNamed(text string) []*routine {
	parts, _ := splitName(text)
	if len(parts) == 1 || len(parts) == 2 && parts[0] == SystemSchema {
		return c.routines.byName[parts[len(parts)-1]]
	}
	return nil
}

func findRoutine(c *catalog, text string) (uint32, error) {
	switch found := c.routinesNamed(text); len(found) {
	case 0:
		return 0, errs.New(errs.UndefinedFunction, "function %q does not exist", text)
	case 1:
		return found[0].oid, nil
	}
	return 0, errs.New(errs.AmbiguousFunction, "more than one function named %q", text)
}

func findOverload(c *catalog, text string) (uint32, error) {
	name, list, opened := strings.Cut(text, "(")
	list, closed := strings.CutSuffix(strings.TrimSpace(list), ")")
	if !opened || !closed {
		return 0, errs.New(errs.InvalidText, "expected a function's name and then its types in parentheses")
	}
	var wanted []string
	for _, one := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) {
		t, err := parseType(one)
		if err != nil {
			return 0, err
		}
		wanted = append(wanted, t.format(-1))
	}
	for _, r := range c.routinesNamed(name) {
		if strings.HasSuffix(r.signature(), "("+strings.Join(wanted, ",")+")") {
			return r.oid, nil
		}
	}
	return 0, errs.New(errs.UndefinedFunction, "function %q does not exist", text)
}

// notFound are the errors for which to_regclass and its kin give NULL.
var notFound = []string{errs.UndefinedTable, errs.UndefinedSchema, errs.UndefinedObject, errs.UndefinedFunction, errs.AmbiguousFunction}

func nameQuestions() (all []question) {
	for _, t := range nameTypes {
		asked := either(t.sessionOnly, askSession, ask)
		all = append(all,
			asked("cast(text) "+t.name, func(c *catalog, args []any) (any, error) {
				if oid, err := strconv.ParseUint(args[0].(string), 10, 32); err == nil || args[0] == "-" {
					return oid, nil
				}
				return t.find(c, args[0].(string))
			}),
			asked("cast("+t.name+") text", func(c *catalog, args []any) (any, error) {
				if name := t.spell(c, args[0]); name != "" {
					return name, nil
				}
				return either(args[0] == int64(0), "-", args[0]), nil
			}),
			asked("to_"+t.name+"(text) "+t.name, func(c *catalog, args []any) (any, error) {
				oid, err := t.find(c, args[0].(string))
				if err != nil && slices.Contains(notFound, errs.From(err).Code) {
					return nil, nil
				}
				return oid, err
			}))
	}
	return all
}

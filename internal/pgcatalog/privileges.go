package pgcatalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
)

// may is the whole of Weft's privileges: anyone reads, and has temporary tables; a superuser does the rest.
func may(u User, privilege string, temporary bool) bool {
	return u.Superuser || temporary || slices.Contains([]string{"SELECT", "USAGE", "CONNECT", "TEMP", "TEMPORARY", "EXECUTE"}, privilege)
}

// privileged is a kind of object that has_*_privilege asks about.
type privileged struct {
	kind, privileges string
	// find takes a name or an OID. A name that is no object's is an error.
	find func(c *catalog, object any) (found, temporary bool, err error)
}

const columnPrivileges = "SELECT INSERT UPDATE REFERENCES"

var privilegedKinds = []privileged{
	{"table", columnPrivileges + " DELETE TRUNCATE TRIGGER RULE", findRelation},
	{"any_column", columnPrivileges, findRelation},
	{"column", columnPrivileges, findRelation},
	{"sequence", "USAGE SELECT UPDATE", findRelation},
	{"schema", "CREATE USAGE", func(c *catalog, object any) (bool, bool, error) {
		if name, ok := object.(string); ok {
			_, err := c.schemaNamed(name)
			return true, name == TempSchema, err
		}
		schema := objectAt[Schema](c.Snapshot, object)
		return schema != nil, schema != nil && schema.Name == TempSchema, nil
	}},
	{"database", "CREATE CONNECT TEMP TEMPORARY", findDatabase},
	{"function", "EXECUTE", func(c *catalog, object any) (bool, bool, error) {
		if name, ok := object.(string); ok {
			_, err := findOverload(c, name)
			return true, false, err
		}
		return c.routines.at(object) != nil, false, nil
	}},
	{"type", "USAGE", func(_ *catalog, object any) (bool, bool, error) {
		if name, ok := object.(string); ok {
			_, err := parseType(name)
			return true, false, err
		}
		return typeAt(object) != nil, false, nil
	}},
	{"tablespace", "CREATE", func(_ *catalog, object any) (bool, bool, error) {
		return object == "pg_default" || object == int64(defaultTablespace), false, nil
	}},
}

// relationAt takes a name or an OID.
func (c *catalog) relationAt(object any) (*Relation, error) {
	if name, ok := object.(string); ok {
		return c.relationNamed(name)
	}
	return objectAt[Relation](c.Snapshot, object), nil
}

func findRelation(c *catalog, object any) (found, temporary bool, err error) {
	r, err := c.relationAt(object)
	return r != nil, r != nil && r.temporary(), err
}

func findDatabase(c *catalog, object any) (found, temporary bool, err error) {
	if name, ok := object.(string); ok && name != c.session.Database {
		err = errs.New(errs.UndefinedDatabase, "database %q does not exist", name)
	}
	return object == c.session.Database || object == int64(databaseOID), false, err
}

// hasColumn takes a column's name or its number.
func (c *catalog) hasColumn(table, column any) (bool, error) {
	r, err := c.relationAt(table)
	if r == nil {
		return false, err
	}
	if name, ok := column.(string); ok {
		_, err = r.needColumn(name)
		return true, err
	}
	return column.(int64) > 0 && column.(int64) <= int64(len(r.Columns)), nil
}

// holds answers for an object, perhaps a column of it, and a list of privileges of which any will do.
func (p privileged) holds(c *catalog, u User, args []any) (any, error) {
	found, temporary, err := p.find(c, args[0])
	if found && err == nil && p.kind == "column" {
		found, err = c.hasColumn(args[0], args[1])
	}
	granted := false
	for wanted := range strings.SplitSeq(args[len(args)-1].(string), ",") {
		privilege, toGrant := strings.CutSuffix(strings.ToUpper(strings.TrimSpace(wanted)), " WITH GRANT OPTION")
		if err == nil && !slices.Contains(strings.Fields(p.privileges), privilege) {
			err = errs.New(errs.InvalidParameter, "unrecognized privilege type: %q", strings.TrimSpace(wanted))
		}
		advancesSequence := p.kind == "sequence" && privilege == "USAGE" && !temporary
		granted = granted || u.Superuser || !toGrant && !advancesSequence && may(u, privilege, temporary)
	}
	return when(found, granted), err
}

// forUsers defines a function for the session's user, and for one that comes first, by name or by OID.
func forUsers(name, params string, holds func(*catalog, User, []any) (any, error)) []question {
	given := func(c *catalog, args []any) (any, error) {
		u, err := c.session.user(args[0])
		if _, byName := args[0].(string); err != nil && byName && args[0] != "public" {
			return nil, err
		}
		return holds(c, u, args[1:])
	}
	return []question{
		ask(fmt.Sprintf("%s(%s) bool", name, params), func(c *catalog, args []any) (any, error) { return holds(c, c.session.User, args) }),
		ask(fmt.Sprintf("%s(name, %s) bool", name, params), given),
		ask(fmt.Sprintf("%s(oid, %s) bool", name, params), given),
	}
}

func privilegeQuestions() (all []question) {
	for _, p := range privilegedKinds {
		for _, object := range []string{"text", "oid"} {
			for _, column := range either(p.kind == "column", []string{", text", ", int2"}, []string{""}) {
				all = append(all, forUsers("has_"+p.kind+"_privilege", object+column+", text", p.holds)...)
			}
		}
	}
	for _, role := range []string{"name", "oid"} {
		all = append(all, forUsers("pg_has_role", role+", text", func(c *catalog, u User, args []any) (any, error) {
			other, err := c.session.user(args[0])
			if role == "name" && err != nil {
				return nil, err
			}
			return u.Superuser || other == u, nil
		})...)
	}
	return all
}

package pgcatalog

import (
	"regexp"
	"strings"
)

func (r *Relation) viewDefinition() any {
	return when(r.Kind == KindView && r.Query != "", " "+r.Query+";")
}

var lookLikeCall = regexp.MustCompile(`^\w+\([^()]*\)$`)

func (k IndexKey) text() string {
	switch {
	case k.Column != "":
		return Quote(k.Column)
	case lookLikeCall.MatchString(k.Expression):
		return k.Expression
	}
	return "(" + k.Expression + ")"
}

func (c *catalog) indexDefinition(r *Relation, pretty bool) string {
	keys := make([]string, len(r.Index.Keys))
	for i, key := range r.Index.Keys {
		if keys[i] = key.text() + either(key.Descending, " DESC", ""); key.NullsFirst != key.Descending {
			keys[i] += either(key.NullsFirst, " NULLS FIRST", " NULLS LAST")
		}
	}
	text := "CREATE " + either(r.Index.Unique, "UNIQUE ", "") + "INDEX " + Quote(r.Name.Name) + " ON " +
		either(pretty, c.spell(r.table), r.table.qualified()) + " USING btree (" + strings.Join(keys, ", ") + ")"
	if len(r.Index.Include) > 0 {
		text += " INCLUDE (" + quoteAll(r.Index.Include) + ")"
	}
	if r.Index.Predicate != "" {
		text += " WHERE " + enclose(r.Index.Predicate, pretty)
	}
	return text
}

func enclose(expression string, pretty bool) string {
	return either(pretty, expression, "("+expression+")")
}

func (c *catalog) constraintDefinition(k *constraint, pretty bool) string {
	if k.Kind == Check {
		return "CHECK (" + enclose(k.Check, pretty) + ")"
	}
	text := constraintWords[k.Kind] + " (" + quoteAll(k.Columns) + ")"
	if k.referenced != nil {
		text += " REFERENCES " + c.spell(k.referenced) + "(" + quoteAll(k.ReferencedColumns) + ")" +
			either(k.OnUpdate == "r", " ON UPDATE RESTRICT", "") + either(k.OnDelete == "r", " ON DELETE RESTRICT", "")
	}
	return text
}

func (c *catalog) serialSequence(table, column string) (any, error) {
	r, err := c.relationNamed(table)
	if err != nil {
		return nil, err
	}
	number, err := r.needColumn(column)
	if err != nil {
		return nil, err
	}
	if owned := c.beside(r, r.Columns[number-1].Sequence); owned != nil {
		return owned.qualified(), nil
	}
	return nil, nil
}

// definitionQuestions give an object's definition or its comment.
func definitionQuestions() []question {
	view := about(func(_ *catalog, r *Relation, _ []any) any { return r.viewDefinition() })
	return []question{
		ask("pg_get_viewdef(oid, pretty bool = false) text", view),
		ask("pg_get_viewdef(oid, int4) text", view),
		ask("pg_get_viewdef(text, pretty bool = false) text", func(c *catalog, args []any) (any, error) {
			r, err := c.relationNamed(args[0].(string))
			if err != nil {
				return nil, err
			}
			return r.viewDefinition(), nil
		}),
		ask("pg_get_indexdef(oid, key int4 = 0, pretty bool = false) text", about(func(c *catalog, r *Relation, args []any) any {
			switch key := args[1].(int64); {
			case r.Index == nil:
				return nil
			case key == 0:
				return c.indexDefinition(r, args[2].(bool))
			case key > 0 && key <= int64(len(r.Columns)):
				return r.Index.allKeys()[key-1].text()
			}
			return ""
		})),
		ask("pg_get_constraintdef(oid, pretty bool = false) text", about(func(c *catalog, k *constraint, args []any) any {
			return c.constraintDefinition(k, args[1].(bool))
		})),
		ask("pg_get_serial_sequence(text, text) text", func(c *catalog, args []any) (any, error) {
			return c.serialSequence(args[0].(string), args[1].(string))
		}),
		ask("pg_get_function_arguments(oid) text", aboutRoutine(func(r *routine) any { return r.arguments(true) })),
		ask("pg_get_function_identity_arguments(oid) text", aboutRoutine(func(r *routine) any { return r.arguments(false) })),
		ask("pg_get_function_result(oid) text", aboutRoutine(func(r *routine) any { return r.result() })),
		ask("obj_description(oid, catalog name = '') text", func(c *catalog, args []any) (any, error) {
			comment, class := commentOn(c.objects[uint32(args[0].(int64))])
			return when(args[1] == "" || args[1] == class, orNull(comment)), nil
		}),
		ask("col_description(oid, int4) text", about(func(_ *catalog, r *Relation, args []any) any {
			if number := args[1].(int64); number > 0 && number <= int64(len(r.Columns)) {
				return orNull(r.Comments[r.Columns[number-1].Name])
			}
			return when(args[1] == int64(0), orNull(r.Comment))
		})),
	}
}

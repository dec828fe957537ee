package sql

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
)

// printCopy spells COPY itself, since the deparser knows only PostgreSQL's own formats and options.
func printCopy(c *pg.CopyStmt) (string, error) {
	switch {
	case c.IsProgram || c.Filename == "":
		return "", errs.New(errs.FeatureNotSupported, "this form of COPY must name a file")
	case c.WhereClause != nil:
		return "", errs.New(errs.FeatureNotSupported, "COPY FROM with WHERE reads only PostgreSQL's own formats").
			WithHint("Use INSERT ... SELECT with read_csv or read_parquet.")
	}
	rows, err := copiedRows(c)
	if err != nil {
		return "", err
	}
	direction := " TO "
	if c.IsFrom {
		direction = " FROM "
	}
	text := "COPY " + rows + direction + types.QuoteText(c.Filename)
	var options []string
	for _, option := range c.Options {
		options = append(options, copyOption(option.GetDefElem()))
	}
	if len(options) > 0 {
		text += " (" + strings.Join(options, ", ") + ")"
	}
	return text, nil
}

func copiedRows(c *pg.CopyStmt) (string, error) {
	if c.Query != nil {
		query, err := ToDuck(c.Query)
		return "(" + query + ")", err
	}
	var parts []string
	for _, part := range []string{c.Relation.Catalogname, c.Relation.Schemaname, c.Relation.Relname} {
		if part != "" {
			parts = append(parts, types.QuoteName(part))
		}
	}
	if len(c.Attlist) > 0 {
		return strings.Join(parts, ".") + " " + nameList(c.Attlist), nil
	}
	return strings.Join(parts, "."), nil
}

func copyOption(option *pg.DefElem) string {
	name := types.QuoteName(option.Defname)
	switch value := option.Arg.GetNode().(type) {
	case *pg.Node_String_:
		return name + " " + types.QuoteText(value.String_.Sval)
	case *pg.Node_Integer:
		return name + " " + strconv.Itoa(int(value.Integer.Ival))
	case *pg.Node_Float:
		return name + " " + plainDigits(value.Float.Fval)
	case *pg.Node_Boolean:
		return name + " " + strconv.FormatBool(value.Boolean.Boolval)
	case *pg.Node_AStar:
		return name + " *"
	case *pg.Node_List:
		return name + " " + nameList(value.List.Items)
	}
	return name
}

func nameList(names []*pg.Node) string {
	quoted := pgtree.Strings(names)
	for i, name := range quoted {
		quoted[i] = types.QuoteName(name)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

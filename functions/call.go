package functions

import (
	"context"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
	"github.com/weftdb/weft/sql"
)

// call is one use of a table function.
type call struct {
	*Query
	name  string
	alias *pg.Alias
	// args has the text of each argument that was given and is not NULL.
	args map[string]string
	// pending marks the arguments that depend on a parameter which is not yet bound.
	pending map[string]bool
	// dataset is nil while its name is pending, and for a function of an index.
	dataset *planner.Dataset
}

func (c *call) bindArguments(ctx context.Context, f function, args []*pg.Node) error {
	c.args, c.pending = map[string]string{}, map[string]bool{}
	var given []string
	for i, arg := range args {
		var name string
		switch named := arg.GetNamedArgExpr(); {
		case named != nil:
			name, arg = named.Name, named.Arg
		case i > 0 && args[i-1].GetNamedArgExpr() != nil:
			return errs.New(errs.Syntax, "positional argument cannot follow named argument").WithHint("%s", f.usage())
		case i >= len(f.params):
			return errs.New(errs.UndefinedFunction, "%s is given %d arguments, and takes at most %d", c.name, len(args), len(f.params)).WithHint("%s", f.usage())
		default:
			name = f.params[i].name
		}
		at := slices.IndexFunc(f.params, func(p param) bool { return p.name == name })
		if at < 0 {
			return errs.New(errs.UndefinedFunction, "%s has no argument named %q", c.name, name).WithHint("%s", f.usage())
		}
		if slices.Contains(given, name) {
			return errs.New(errs.Syntax, "argument %q of %s is given more than once", name, c.name).WithHint("%s", f.usage())
		}
		given = append(given, name)
		if err := c.evaluate(ctx, f.params[at], arg); err != nil {
			return err
		}
	}
	for _, p := range f.params {
		switch _, found := c.args[p.name]; {
		case p.fallback != "":
		case !slices.Contains(given, p.name):
			return errs.New(errs.UndefinedFunction, "%s needs its %s argument", c.name, p.name).WithHint("%s", f.usage())
		case !found && !c.pending[p.name]:
			return errs.New(errs.NullNotAllowed, "the %s argument of %s cannot be NULL", p.name, c.name)
		}
	}
	if _, named := c.args["dataset"]; !named {
		return nil
	}
	m, err := c.Dataset(c.args["dataset"])
	if err == nil {
		c.dataset = c.env().Open(m)
	}
	return err
}

// evaluate computes an argument, which may be any expression that refers to no outer row.
func (c *call) evaluate(ctx context.Context, p param, arg *pg.Node) error {
	name := p.name
	if text := arg.GetAConst().GetSval(); text != nil {
		c.args[name] = text.Sval
		return nil
	}
	pgtree.Walk(arg, func(n *pg.Node) bool {
		if ref := n.GetParamRef(); ref != nil {
			c.pending[name] = true
			if c.params == nil {
				c.params = map[int]types.Type{}
			}
			if c.params[int(ref.Number)] = types.Of(types.Varchar); p.isCount {
				c.params[int(ref.Number)] = types.Of(types.Integer)
			}
		}
		// A description runs no subquery.
		c.pending[name] = c.pending[name] || c.ShapeOnly && n.GetSubLink() != nil
		return true
	})
	if c.pending[name] {
		return nil
	}
	if err := c.Expand(ctx, arg); err != nil {
		return err
	}
	text, err := sql.ToDuck(pgtree.Cast(arg, string(types.Varchar)))
	if err != nil {
		return err
	}
	rows, err := c.Conn.All(ctx, "SELECT "+text)
	if errs.Has(err, errs.UndefinedColumn) || errs.Has(err, errs.UndefinedTable) {
		return errs.New(errs.FeatureNotSupported, "the %s argument of %s cannot refer to a column", name, c.name).
			WithHint("Give it as a string in single quotes, or as a parameter.")
	}
	if err == nil && len(rows) == 1 && rows[0][0] != nil {
		c.args[name] = rows[0][0].(string)
	}
	return err
}

// constant returns an argument that decides the result's columns.
func (c *call) constant(name string) (string, error) {
	if c.pending[name] {
		return "", errs.New(errs.FeatureNotSupported, "the %s argument of %s decides the result's columns, so it must be a constant", name, c.name).
			WithHint("Write it in the statement; predicate may be a parameter.")
	}
	return strings.TrimSpace(c.args[name]), nil
}

func (c *call) count(name string, fallback, most int) (int, error) {
	text, given := c.args[name]
	if !given {
		return fallback, nil
	}
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 1 || n > most {
		return 0, errs.New(errs.InvalidParameter, "the %s argument of %s must be a whole number from 1 to %d, not %q", name, c.name, most, text)
	}
	return n, nil
}

// column returns the column that column_name names, bare or quoted, or -1 while that is not known.
func (c *call) column() (int, error) {
	if c.dataset == nil || c.pending["column_name"] {
		return -1, nil
	}
	name, columns := c.args["column_name"], c.dataset.Manifest.Columns
	column := types.Find(columns, name)
	if unquoted, ok := strings.CutPrefix(name, `"`); column < 0 && ok {
		column = types.Find(columns, strings.ReplaceAll(strings.TrimSuffix(unquoted, `"`), `""`, `"`))
	}
	if column < 0 {
		return 0, planner.UnknownColumn(name, columns)
	}
	return column, nil
}

// result is a query of rows that were computed here.
func (c *call) result(columns []types.Column, rows [][]any) *pg.Node {
	return pgtree.RawQuery("SELECT * FROM " + c.env().Lend(columns, rows))
}

func column(name string, id types.ID) types.Column {
	return types.Column{Name: name, Type: types.Of(id)}
}

package functions

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/sql"
)

// Diagnose mends the error of a statement, given as it was written, if a misused table function is its cause.
func Diagnose(statement *pg.Node, err error) error {
	if statement == nil || !errs.Has(err, errs.UndefinedColumn) && !errs.Has(err, errs.UndefinedFunction) {
		return err
	}
	failure := errs.From(err)
	var inFrom []*pg.Node
	pgtree.Walk(statement, func(n *pg.Node) bool {
		for _, function := range n.GetRangeFunction().GetFunctions() {
			inFrom = append(inFrom, function.GetList().GetItems()[0])
		}
		name := pgtree.FuncName(n.GetFuncCall())
		blamed := failure.Code == errs.UndefinedFunction && strings.Contains(failure.Message, name)
		switch {
		case !strings.HasPrefix(name, namePrefix):
		case !Has(name) && blamed:
			err = errs.New(errs.UndefinedFunction, "function %s does not exist", name).
				WithHint("The table functions are %s.", strings.Join(sortedNames(), ", "))
		case blamed && !slices.Contains(inFrom, n):
			err = notInFrom(name)
		case Has(name) && failure.Code == errs.UndefinedColumn && namesColumnIn(n, failure.Message):
			err = failure.WithHint("Put each argument of %s in single quotes, as in dataset_summary('trips', predicate => 'fare > 9').", name)
		}
		return true
	})
	return err
}

func notInFrom(name string) error {
	return errs.New(errs.FeatureNotSupported, "%s must stand by itself in FROM", name).WithHint("Write SELECT * FROM %s(…).", name)
}

// namesColumnIn reports whether a call has, outside any subquery, the column that a message is about.
func namesColumnIn(call *pg.Node, message string) (found bool) {
	pgtree.Walk(call, func(n *pg.Node) bool {
		if ref := n.GetColumnRef(); ref != nil {
			found = found || strings.HasPrefix(message, `column "`+strings.Join(pgtree.Strings(ref.Fields), ".")+`"`)
		}
		return n.GetSubLink() == nil
	})
	return found
}

// nameToQuote returns a column that stands in a string without the quotes that it needs, if an error may be due to that.
func (c *call) nameToQuote(text string, err error) (quoted string) {
	if c.dataset == nil || !errs.Has(err, errs.Syntax) && !errs.Has(err, errs.UndefinedColumn) && !errs.Has(err, errs.UndefinedFunction) {
		return ""
	}
	for _, column := range c.dataset.Manifest.Columns {
		spelled, _ := sql.ToPostgres(pgtree.Column(column.Name))
		bare, parseErr := sql.ParseExpr(column.Name)
		needsQuotes := parseErr != nil || len(bare.GetColumnRef().GetFields()) != 1
		if needsQuotes && strings.Contains(text, column.Name) && !strings.Contains(text, spelled) && len(spelled) > len(quoted) {
			quoted = spelled
		}
	}
	return quoted
}

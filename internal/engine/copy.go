package engine

import (
	"fmt"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/pgwire"
)

// copy loads a table from a file, or exports to one.
func (x *execution) copy(tree *pg.Node) (pgwire.Result, error) {
	tree = pgtree.Clone(tree)
	c := tree.GetCopyStmt()
	var err error
	if c.IsFrom {
		err = (&resolver{execution: x}).write(c.Relation)
	} else if c.Filename != "" && !c.IsProgram {
		err = x.prepareExport(c)
	}
	if err != nil {
		return nil, err
	}
	rows, err := x.exec(tree)
	return done(fmt.Sprint("COPY ", rows)), err
}

func (x *execution) prepareExport(c *pg.CopyStmt) (err error) {
	if c.Query == nil {
		targets := []*pg.Node{pgtree.Target(pgtree.Star(), "")}
		for i, name := range pgtree.Strings(c.Attlist) {
			targets = append(targets[:i], pgtree.Target(pgtree.Column(name), ""))
		}
		c.Query = pgtree.Select(targets, &pg.Node{Node: &pg.Node_RangeVar{RangeVar: c.Relation}})
		c.Relation, c.Attlist = nil, nil
	}
	for _, option := range c.Options {
		name, value := option.GetDefElem().Defname, option.GetDefElem().Arg
		values := append(pgtree.Strings(value.GetList().GetItems()), value.GetString_().GetSval())
		if strings.HasPrefix(strings.ToLower(name), "file") && strings.ContainsAny(strings.Join(values, ""), `/\`) {
			return errs.New(errs.InvalidParameter, "COPY option %q cannot hold a slash", name).WithHint("Name the folder after TO.")
		}
	}
	// DuckDB is given the path that was checked, with no ~ or .. left for it to read otherwise.
	if c.Filename, err = localPath(c.Filename); err != nil {
		return err
	}
	return x.engine.checkExport(c.Filename)
}

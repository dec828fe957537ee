package engine

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/sandbox"
)

// exportPath returns the location that was checked, with no ~ or .. left for DuckDB to read otherwise.
func (x *execution) exportPath(target string) (string, error) {
	path, err := absoluteLocation(target)
	if err := cmp.Or(x.authorizeWrite("COPY to a file"), err); err != nil {
		return "", err
	}
	return path, x.engine.sandbox.CheckExport(path, x.engine.sources())
}

// checkCopy guards the file of a COPY, if there is one, whichever way the rows are then moved.
func (x *execution) checkCopy(c *pg.CopyStmt) error {
	switch {
	case c.GetFilename() == "" || c.IsProgram:
		return nil
	case c.IsFrom:
		return x.engine.sandbox.CheckImport(x.ctx, c.Filename)
	}
	for _, option := range c.Options {
		value := option.GetDefElem().Arg
		if list := value.GetList().GetItems(); len(list) > 0 {
			value = list[0]
		}
		if err := sandbox.CheckExportOption(option.GetDefElem().Defname, value.GetString_().GetSval()); err != nil {
			return err
		}
	}
	_, err := x.exportPath(c.Filename)
	return err
}

func (e *Engine) sources() sandbox.Sources {
	return sandbox.Sources{
		Registered: func(yield func(string, *manifest.Manifest) bool) {
			for _, m := range e.datasets.List() {
				if !yield(spellRelation(m.Name), m) {
					return
				}
			}
		},
		BeingRead: func(yield func(string, string) bool) {
			for _, job := range e.datasets.Jobs() {
				if job.State == datasets.Running && !yield(spellRelation(job.Dataset), job.Location) {
					return
				}
			}
		},
	}
}

package engine

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/sandbox"
)

// addons are the operator's plugins and extensions.
type addons struct {
	addon.Set
	overloads map[string][]*def.Function
	// routines are the rows of pg_proc.
	routines func() *pgcatalog.Routines
}

func (e *Engine) openAddons() (err error) {
	reserved := func(name string) bool {
		return sandbox.Refuses(name, math.MaxInt) || len(pgcatalog.Questions(name, nil)) > 0 ||
			slices.ContainsFunc(functionIndex().listed, func(f def.Function) bool { return f.Name == name })
	}
	a := &e.addons
	if a.Set, err = addon.Open(e.config.Addons, reserved, e.config.Logger); err != nil {
		return err
	}
	a.routines = sync.OnceValue(func() *pgcatalog.Routines {
		listed := slices.Clone(functionIndex().listed)
		for _, overloads := range a.overloads {
			for _, f := range overloads {
				listed = append(listed, *f)
			}
		}
		return pgcatalog.NewRoutines(listed)
	})
	a.overloads, err = a.Overloads()
	return err
}

// checkMacros refuses a stored macro that would answer in a function's place, in queries but not in executors.
func (a *addons) checkMacros(conn *duck.Conn) error {
	if len(a.Provided) == 0 {
		return nil
	}
	rows, err := conn.All(context.Background(), "SELECT lower(function_name) FROM system.main.duckdb_functions() WHERE database_name <> 'system'")
	for _, row := range rows {
		if p := a.Provider(row[0].(string)); p != nil {
			return errs.New(errs.ReservedName, "%s cannot add the function %q: a stored macro has that name", p, row[0]).
				WithHint("Start without it, and drop the macro.")
		}
	}
	return err
}

// keyUse is the functions that a statement calls and the datasets that it reads, in whatever order they turn up. It
// keeps summaries that one version of a plugin made from answering for another.
type keyUse struct {
	called []string
	read   []*manifest.Manifest
}

func (x *execution) noteCall(function string) error {
	if x.catalog.storing {
		return x.checkStorableCall(function)
	}
	if !slices.Contains(x.keyUse.called, function) {
		x.keyUse.called = append(x.keyUse.called, function)
	}
	return x.checkKeyUse()
}

func (x *execution) noteRead(m *manifest.Manifest) error {
	if m != nil && len(m.Plugins()) > 0 && !slices.Contains(x.keyUse.read, m) {
		x.keyUse.read = append(x.keyUse.read, m)
	}
	return x.checkKeyUse()
}

func (x *execution) checkKeyUse() error {
	for _, m := range x.keyUse.read {
		for _, function := range x.keyUse.called {
			if err := x.engine.addons.RequireFor(m, function); err != nil {
				return err
			}
		}
	}
	return nil
}

package engine

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

func (x *execution) set(v *pg.VariableSetStmt) (pgwire.Result, error) {
	name := types.FoldName(v.Name)
	switch v.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		value, err := valueToSet(name, v.Args)
		if err != nil {
			return nil, err
		}
		return done("SET"), x.assign(name, value, v.IsLocal)
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		return done("SET"), x.assign(name, x.startSettings.get(name), v.IsLocal)
	case pg.VariableSetKind_VAR_RESET:
		return done("RESET"), x.assign(name, x.startSettings.get(name), false)
	case pg.VariableSetKind_VAR_RESET_ALL:
		return done("RESET"), x.changeSettings(false, x.resetAll)
	}
	switch name {
	case "transaction":
		return done("SET"), x.setModes(v.Args, "")
	case "session characteristics":
		return done("SET"), x.setModes(v.Args, "default_")
	}
	return nil, x.unsupported()
}

func (x *execution) resetAll(old *settings) (*settings, error) {
	changed := map[string]string{}
	maps.Copy(changed, x.startSettings.changed)
	for name, value := range old.changed {
		if isOfTransaction(name) {
			changed[name] = value
		}
	}
	return newSettings(changed), nil
}

func valueToSet(name string, args []*pg.Node) (string, error) {
	if len(args) > 1 && name != "search_path" && name != "datestyle" {
		return "", errs.New(errs.InvalidParameter, "SET %s takes only one argument", name)
	}
	values := make([]string, len(args))
	for i, arg := range args {
		if arg.GetAConst() == nil && arg.GetTypeCast().GetArg().GetAConst() == nil {
			return "", errs.New(errs.Syntax, "SET takes no parameters").WithHint("Write the value itself.")
		}
		values[i] = constantText(arg)
		if name == "search_path" {
			values[i] = spellName(values[i])
		}
		if interval := arg.GetTypeCast(); interval != nil {
			// SET TIME ZONE INTERVAL '+05:30' counts east, and a bare +05:30 counts west.
			east := strings.TrimPrefix(constantText(interval.Arg), "+")
			values[i] = "-" + east
			if west, ok := strings.CutPrefix(east, "-"); ok {
				values[i] = "+" + west
			}
			values[i] = "<" + constantText(interval.Arg) + ">" + values[i]
		}
	}
	return strings.Join(values, ", "), nil
}

func constantText(n *pg.Node) string {
	c := n.GetAConst()
	if c.GetIval() != nil {
		return strconv.Itoa(int(c.GetIval().Ival))
	}
	return c.GetSval().GetSval() + c.GetFval().GetFval()
}

// setModes applies READ ONLY, ISOLATION LEVEL and DEFERRABLE, which the parser names as settings.
func (x *execution) setModes(modes []*pg.Node, prefix string) error {
	for _, mode := range modes {
		if err := x.assign(prefix+mode.GetDefElem().GetDefname(), constantText(mode.GetDefElem().GetArg()), false); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) assign(name, value string, local bool) error {
	return x.changeSettings(local || isOfTransaction(name), func(old *settings) (*settings, error) {
		return old.with(x.Session, name, value)
	})
}

// changeSettings makes a change that a rollback takes back. A local one ends with the transaction anyway.
func (x *execution) changeSettings(local bool, change func(*settings) (*settings, error)) error {
	before := x.settings
	next, err := change(before)
	switch {
	case err != nil:
		return err
	case local && !x.txn.open():
		x.warn(errs.NoActiveTransaction, "SET LOCAL and SET TRANSACTION can only be used in transaction blocks")
		return nil
	case !x.txn.open():
		return x.use(next)
	}
	lasting := cmp.Or(x.txn.onCommit, before)
	if !local {
		if lasting, err = change(lasting); err != nil {
			return err
		}
	}
	if err := x.use(next); err != nil {
		return err
	}
	x.txn.onCommit, x.txn.onRollback = lasting, cmp.Or(x.txn.onRollback, before)
	return nil
}

func (x *execution) show(name string) (pgwire.Result, error) {
	if name == "all" {
		all := &ready{fields: textFields("name", "setting", "description"), tag: "SHOW"}
		for _, s := range allSettings {
			all.rows = append(all.rows, []any{s.name, x.settings.get(types.FoldName(s.name)), s.about})
		}
		return all, nil
	}
	one, value, err := x.settings.lookup(name)
	return &ready{fields: textFields(one.name), rows: [][]any{{value}}, tag: "SHOW"}, err
}

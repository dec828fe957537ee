package engine

import (
	"cmp"
	"slices"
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
		return done("RESET"), x.resetAll("role")
	}
	switch name {
	case "transaction":
		return done("SET"), x.setModes(v.Args, "")
	case "session characteristics":
		return done("SET"), x.setModes(v.Args, "default_")
	}
	return nil, x.unsupported()
}

// resetSettings is the part of DISCARD ALL that concerns settings.
func (x *execution) resetSettings() error { return x.resetAll() }

// resetAll leaves the transaction's modes, and any other settings that it is given.
func (x *execution) resetAll(kept ...string) error {
	return x.changeSettings(false, func(old *settings) (*settings, error) {
		values := map[string]string{}
		for name, value := range old.changed {
			if isOfTransaction(name) || slices.Contains(kept, name) {
				values[name] = value
			} else if _, atStart := x.startSettings.changed[name]; !atStart && settingsByName[name].name == "" {
				// A client's own setting stays known.
				values[name] = ""
			}
		}
		return x.startSettings.withChecked(values), nil
	})
}

func valueToSet(name string, args []*pg.Node) (string, error) {
	if len(args) > 1 && !slices.Contains([]string{"search_path", "datestyle", "temp_tablespaces"}, name) {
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

// assign is SET, or SET LOCAL.
func (x *execution) assign(name, value string, local bool) error {
	name = types.FoldName(name)
	if mode, ok := strings.CutPrefix(name, "default_"); ok && isOfTransaction(mode) && x.txn.open() {
		// The open transaction keeps the mode that it began with.
		if err := x.assign(mode, x.settings.get(mode), true); err != nil {
			return err
		}
	}
	return x.changeSettings(local || isOfTransaction(name), func(old *settings) (*settings, error) {
		next, err := old.with(x.Session, name, value)
		if err == nil && isOfTransaction(name) && next.get(name) != old.get(name) {
			err = x.checkModeChange(name, next.get(name))
		}
		return next, err
	})
}

func (x *execution) checkModeChange(mode, value string) error {
	if mode == "transaction_read_only" && value == "on" || !x.txn.queried && len(x.txn.savepoints) == 0 {
		return nil
	}
	return errs.New(errs.ActiveTransaction, "%s must be set before the transaction's first query or savepoint", mode).
		WithHint("Give it with BEGIN.")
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

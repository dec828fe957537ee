package engine

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/settings"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// forSettings is what a setting's value is checked against.
func (s *Session) forSettings() settings.Session {
	return settings.Session{User: s.client.User, Users: s.engine.users, Conn: s.conn}
}

// openSettings gives a new session the settings that its client asked for.
func (s *Session) openSettings() (err error) {
	s.startSettings = s.ofUser(settings.Initial())
	for name, value := range s.client.Parameters {
		if s.startSettings, err = s.startSettings.With(s.forSettings(), name, value); err != nil {
			return err
		}
	}
	return s.use(s.startSettings)
}

// ofUser is needed before each statement, since ALTER USER reaches open sessions.
func (s *Session) ofUser(old *settings.Values) *settings.Values {
	return old.OfUser(s.client.User, s.isSuperuser())
}

// use makes settings the session's, and DuckDB's as far as it has a part in them.
func (s *Session) use(next *settings.Values) error {
	if s.settings == nil || s.settings.Zone.String() != next.Zone.String() {
		if err := s.housekeep("SET TimeZone = " + types.QuoteText(next.Zone.String())); err != nil {
			return next.BadZone()
		}
	}
	s.settings = s.ofUser(next)
	return nil
}

func (x *execution) set(v *pg.VariableSetStmt) (pgwire.Result, error) {
	name := types.FoldName(v.Name)
	switch v.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		value, err := settings.ValueToSet(name, v.Args)
		if err != nil {
			return nil, err
		}
		return done("SET"), x.assign(name, value, v.IsLocal)
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		return done("SET"), x.assign(name, x.startSettings.Get(name), v.IsLocal)
	case pg.VariableSetKind_VAR_RESET:
		return done("RESET"), x.assign(name, x.startSettings.Get(name), false)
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

// resetAll leaves the transaction's modes, and any other settings that it is given.
func (x *execution) resetAll(kept ...string) error {
	return x.changeSettings(false, func(old *settings.Values) (*settings.Values, error) { return old.Reset(x.startSettings, kept...), nil })
}

// setModes applies READ ONLY, ISOLATION LEVEL and DEFERRABLE, which the parser names as settings.
func (x *execution) setModes(modes []*pg.Node, prefix string) error {
	for _, mode := range modes {
		if err := x.assign(prefix+mode.GetDefElem().GetDefname(), settings.ConstantText(mode.GetDefElem().GetArg()), false); err != nil {
			return err
		}
	}
	return nil
}

// assign is SET, or SET LOCAL.
func (x *execution) assign(name, value string, local bool) error {
	name = types.FoldName(name)
	if mode, ok := strings.CutPrefix(name, "default_"); ok && settings.IsOfTransaction(mode) && x.txn.open() {
		// The open transaction keeps the mode that it began with.
		if err := x.assign(mode, x.settings.Get(mode), true); err != nil {
			return err
		}
	}
	return x.changeSettings(local || settings.IsOfTransaction(name), func(old *settings.Values) (*settings.Values, error) {
		next, err := old.With(x.forSettings(), name, value)
		if err == nil && settings.IsOfTransaction(name) && next.Get(name) != old.Get(name) {
			err = x.checkModeChange(name, next.Get(name))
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
func (x *execution) changeSettings(local bool, change func(*settings.Values) (*settings.Values, error)) error {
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
		for _, s := range x.settings.List(x.startSettings) {
			all.rows = append(all.rows, []any{s.Name, x.settings.Get(types.FoldName(s.Name)), s.About})
		}
		return all, nil
	}
	spelled, value, err := x.settings.Lookup(name)
	return &ready{fields: textFields(spelled), rows: [][]any{{value}}, tag: "SHOW"}, err
}

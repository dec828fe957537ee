package engine

import (
	"fmt"
	"sync"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/types"
)

// pendingSettings are those of a statement that calls set_config. They become the session's when it ends,
// since DuckDB's part in them cannot be changed while it runs.
type pendingSettings struct {
	mu      sync.Mutex
	values  map[string]string
	changes []func() error
}

func (x *execution) callCurrentSetting(call *def.Call) (def.Expr, error) {
	current, pending := x.settings, &pendingSettings{}
	if x.catalog.setter == x {
		inOrder := *call.Function
		inOrder.Volatile, call.Function, pending = true, &inOrder, x.catalog.pending
	}
	return pgcatalog.Answer(call, x.onClose, func(args []any) (any, error) {
		pending.mu.Lock()
		defer pending.mu.Unlock()
		if value, ok := pending.values[types.FoldName(args[0].(string))]; ok {
			return value, nil
		}
		_, value, err := current.Lookup(args[0].(string))
		if err != nil && args[1].(bool) {
			return nil, nil
		}
		return value, err
	})
}

func (x *execution) callSetConfig(call *def.Call) (def.Expr, error) {
	if x.shapeOnly {
		return call.SQL("$1 || $2", call.Result, call.Args...), nil
	}
	name, hasName := call.Args[0].Text()
	value, hasValue := call.Args[1].Text()
	if name = types.FoldName(name); call.Args[1].IsNull() {
		value, hasValue = x.startSettings.Get(name), true
	}
	if !hasName || !hasValue {
		return def.Expr{}, errs.New(errs.FeatureNotSupported, "set_config needs constants or parameters for the name and the value")
	}
	next, refusal := x.settings.With(x.forSettings(), name, value)
	pending := x.pendingSettings()
	call.Args[1] = pgcatalog.Constant(value, call.Result)
	return pgcatalog.Answer(call, x.onClose, func(args []any) (any, error) {
		if refusal != nil {
			return nil, refusal
		}
		pending.mu.Lock()
		defer pending.mu.Unlock()
		local := args[2].(bool)
		if last, set := pending.values[name]; (!set || last != next.Get(name)) && (!local || x.txn.open()) {
			pending.changes = append(pending.changes, func() error { return x.assign(name, value, local) })
		}
		pending.values[name] = next.Get(name)
		return next.Get(name), nil
	})
}

func (x *execution) pendingSettings() *pendingSettings {
	if x.catalog.setter != x {
		pending := &pendingSettings{values: map[string]string{}}
		x.catalog.setter, x.catalog.pending = x, pending
		x.onClose(func() {
			x.catalog.setter, x.catalog.pending = nil, nil
			for _, change := range pending.changes {
				if err := change(); err != nil {
					x.warn(errs.From(err).Code, fmt.Sprint("set_config had no effect: ", err))
				}
			}
		})
	}
	return x.catalog.pending
}

package engine

import (
	"context"
	"math"
	"net"
	"runtime"
	"slices"
	"sync"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/builtin"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/settings"
	"github.com/weftdb/weft/internal/version"
	"github.com/weftdb/weft/sql"
)

var versionText = "PostgreSQL " + settings.ServerVersion + " (Weft " + version.Weft() + ") on " + runtime.GOARCH + "-" + runtime.GOOS + ", compiled by Go, 64-bit"

var processStarted = time.Now()

// sessionFunction is an overload that the execution which calls it builds.
type sessionFunction struct {
	def.Function
	build func(*execution, *def.Call) (def.Expr, error)
}

// sessionIndex is filled on first use, since the functions that it lists refer to it.
type sessionIndex struct {
	fill   sync.Once
	byName map[string][]sessionFunction
	// listed has the functions of pg_proc that are Weft's own.
	listed []def.Function
}

var theSessionIndex sessionIndex

func functionIndex() *sessionIndex {
	index := &theSessionIndex
	index.fill.Do(func() {
		var listed []def.Function
		index.byName = map[string][]sessionFunction{}
		for _, f := range listSessionFunctions() {
			index.byName[f.Name], listed = append(index.byName[f.Name], f), append(listed, f.Function)
		}
		for _, signature := range functions.Signatures() {
			listed = append(listed, def.Built(signature, nil))
		}
		index.listed = slices.Concat(builtin.All(), listed)
	})
	return index
}

func listSessionFunctions() []sessionFunction {
	built := func(signature string, build func(*execution, *def.Call) (def.Expr, error)) sessionFunction {
		return sessionFunction{def.Built(signature, nil), build}
	}
	fact := func(signature string, value func(*execution) any) sessionFunction {
		return built(signature, func(x *execution, call *def.Call) (def.Expr, error) {
			return pgcatalog.Constant(value(x), call.Result), nil
		})
	}
	user := func(x *execution) any { return x.client.User }
	database := func(*execution) any { return sql.Database }
	return []sessionFunction{
		fact("version() text", func(*execution) any { return versionText }),
		fact("current_database() name", database), fact("current_catalog() name", database),
		fact("current_user() name", user), fact("session_user() name", user), fact("current_role() name", user),
		fact("user() name", user), fact("getpgusername() name", user),
		fact("current_query() text", func(x *execution) any { return x.statement.Text }),
		fact("pg_backend_pid() int4", func(x *execution) any { return x.client.ProcessID }),
		fact("pg_postmaster_start_time() timestamptz", func(*execution) any { return processStarted.UTC().Format("2006-01-02 15:04:05.999999-07") }),
		// DuckDB's own number may change within a transaction, since that begins late.
		fact("txid_current() int8", func(x *execution) any { return x.transactionStart().UnixMicro() }),
		fact("inet_client_addr() text", func(x *execution) any { host, _ := endpoint(x.client.Address); return host }),
		fact("inet_client_port() int4", func(x *execution) any { _, port := endpoint(x.client.Address); return port }),
		fact("inet_server_addr() text", func(x *execution) any { host, _ := endpoint(x.client.ServerAddress); return host }),
		fact("inet_server_port() int4", func(x *execution) any { _, port := endpoint(x.client.ServerAddress); return port }),
		built("current_schema() name", (*execution).callCurrentSchema),
		built("current_schemas(bool) name[]", (*execution).callCurrentSchemas),
		built("current_setting(text, missing_ok bool = false) text", (*execution).callCurrentSetting),
		built("volatile set_config(text, text, bool) text", (*execution).callSetConfig),
		built("volatile pg_sleep(float8) void", (*execution).callSleep),
		built("volatile nextval(regclass) int8", (*execution).callOnSequence),
		built("volatile setval(regclass, int8, is_called bool = true) int8", (*execution).callOnSequence),
	}
}

// sessionFunctions returns the overloads of a function, or of "cast", that depend on the session or the catalog, or come from a plugin.
func (x *execution) sessionFunctions(name string) []*def.Function {
	// A table may keep a constant regclass, and a call of nextval.
	checkKept := func() error {
		if x.catalog.storing && name != "cast" && name != "nextval" {
			return dependsOnSession(name)
		}
		return nil
	}
	overloads := pgcatalog.Questions(name, func() (*pgcatalog.Session, error) { return x.catalogSession(), checkKept() })
	for _, f := range functionIndex().byName[name] {
		overload := f.Unless(func(call *def.Call) (def.Expr, error) {
			if err := checkKept(); err != nil {
				return def.Expr{}, err
			}
			return f.build(x, call)
		})
		overloads = append(overloads, &overload)
	}
	return append(overloads, x.engine.addons.overloads[name]...)
}

// endpoint gives NULLs for a session with no server.
func endpoint(address net.Addr) (host, port any) {
	if tcp, ok := address.(*net.TCPAddr); ok {
		return tcp.IP.String(), tcp.Port
	}
	return nil, nil
}

func (x *execution) callCurrentSchema(call *def.Call) (def.Expr, error) {
	schema, err := x.currentSchema()
	return pgcatalog.Constant(nullIfEmpty(schema), call.Result), err
}

func (x *execution) callCurrentSchemas(call *def.Call) (def.Expr, error) {
	known, err := x.relations(x.ctx)
	if err != nil {
		return def.Expr{}, err
	}
	var path, implicit []string
	for _, schema := range x.searchPath() {
		if (known.schemas[schema] || schema == systemSchema || schema == pgcatalog.InformationSchema) && !slices.Contains(path, schema) {
			path = append(path, schema)
		}
	}
	if x.hasTemporaries {
		implicit = append(implicit, pgcatalog.TempSchema)
	}
	if !slices.Contains(path, systemSchema) {
		implicit = append(implicit, systemSchema)
	}
	list := func(schemas []string) def.Expr {
		var texts []*pg.Node
		for _, schema := range schemas {
			texts = append(texts, pgtree.Text(schema))
		}
		return def.Held(def.Expr{Node: pgtree.Call("list_value", texts...)}, call.Result)
	}
	return call.SQL("CASE WHEN $1 THEN $2 WHEN NOT $1 THEN $3 END", call.Result, call.Args[0], list(append(implicit, path...)), list(path)), nil
}

func (x *execution) callSleep(call *def.Call) (def.Expr, error) {
	ctx := x.ctx
	return pgcatalog.Answer(call, x.onClose, func(args []any) (any, error) {
		seconds := args[0].(float64)
		if !(seconds > 0) {
			return "", nil
		}
		timer := time.NewTimer(time.Duration(min(seconds, math.MaxInt32) * float64(time.Second)))
		defer timer.Stop()
		select {
		case <-timer.C:
			return "", nil
		case <-ctx.Done():
			return nil, errs.From(context.Cause(ctx))
		}
	})
}

package engine

import (
	"maps"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// part returns a statement of its own for a tree that was found in this one's text.
func (st *statement) part(tree *pg.Node) *statement {
	part := *st
	part.Tree = tree
	return &part
}

// postgresName spells a type as a user's cast would, with no length for the cast to cut a value to.
func postgresName(t types.Type) *pg.TypeName {
	base, isArray := strings.CutSuffix(pgtypes.Name(t), "[]")
	name := &pg.TypeName{Names: pgtree.Names("pg_catalog", base), Typemod: -1, Location: -1}
	if isArray {
		name.ArrayBounds = []*pg.Node{pg.MakeIntNode(-1)}
	}
	if t.ID == types.Decimal {
		name.Typmods = []*pg.Node{pgtree.Int(int64(t.Precision)), pgtree.Int(int64(t.Scale))}
	}
	return name
}

func (x *execution) prepareNamed(p *pg.PrepareStmt) error {
	if _, exists := x.client.Prepared[p.Name]; exists {
		return errs.New(errs.DuplicateStatement, "prepared statement %q already exists", p.Name)
	}
	oids, err := x.findTypes(p.Argtypes)
	if err != nil {
		return err
	}
	st := x.statement.part(p.Query)
	fields, err := x.describe(x.ctx, st, oids)
	if err != nil {
		return err
	}
	if x.client.Prepared == nil {
		x.client.Prepared = map[string]pgwire.Prepared{}
	}
	x.client.Prepared[p.Name] = pgwire.Prepared{Statement: st, ParamOIDs: st.paramOIDs, Fields: fields}
	return nil
}

func (x *execution) findTypes(names []*pg.Node) ([]uint32, error) {
	if len(names) == 0 {
		return nil, nil
	}
	targets := make([]*pg.Node, len(names))
	for i, name := range names {
		targets[i] = pgtree.Target(pgtree.CastTo(pgtree.Null(), name.GetTypeName()), "")
	}
	fields, err := x.describe(x.ctx, x.statement.part(pgtree.Select(targets)), nil)
	oids := make([]uint32, len(fields))
	for i, f := range fields {
		oids[i] = pgvalue.OID(f.Type)
	}
	return oids, err
}

func noStatement(name string) error {
	return errs.New(errs.UndefinedStatement, "prepared statement %q does not exist", name)
}

// executeNamed turns this execution into one of the prepared statement.
func (x *execution) executeNamed(e *pg.ExecuteStmt) (pgwire.Result, error) {
	prepared, exists := x.client.Prepared[e.Name]
	if !exists {
		return nil, noStatement(e.Name)
	}
	st, _ := prepared.Statement.(*statement)
	if st == nil || st.Tree == nil || queryIn(st.Tree) != st.Tree {
		return nil, errs.New(errs.FeatureNotSupported, "EXECUTE can run only SELECT, INSERT, UPDATE, DELETE and MERGE")
	}
	if len(e.Params) != len(prepared.ParamOIDs) {
		return nil, errs.New(errs.Syntax, "wrong number of parameters for prepared statement %q", e.Name).
			WithDetail("Expected %d parameters but got %d.", len(prepared.ParamOIDs), len(e.Params))
	}
	args, err := x.evaluateArgs(e.Params, prepared.ParamOIDs)
	if err != nil {
		return nil, err
	}
	x.statement, x.args = st, args
	result, err := x.run()
	if err != nil {
		// A position would be one in the text of the PREPARE.
		return nil, errs.From(explainFailure(err)).At(0)
	}
	return result, pgwire.CheckUnchanged(prepared.Fields, result.Fields())
}

func (x *execution) evaluateArgs(exprs []*pg.Node, oids []uint32) ([]pgwire.Arg, error) {
	if len(exprs) == 0 {
		return nil, nil
	}
	targets := make([]*pg.Node, len(exprs))
	for i, expr := range exprs {
		if t, known := pgtypes.ByOID(oids[i]); known {
			expr = pgtree.CastTo(expr, postgresName(t))
		}
		targets[i] = pgtree.Target(expr, "")
	}
	inner := x.another(x.statement, x.args)
	defer inner.close()
	result, err := inner.query(pgtree.Select(targets))
	if err != nil {
		return nil, err
	}
	rows, err := result.Next()
	if err != nil && !isEnd(err) {
		return nil, err
	}
	if len(rows) != 1 {
		return nil, errs.New(errs.FeatureNotSupported, "set-returning functions are not allowed in EXECUTE parameters")
	}
	args := make([]pgwire.Arg, len(exprs))
	for i, value := range rows[0] {
		args[i] = pgwire.Arg{OID: oids[i], Text: string(pgvalue.AppendText(nil, result.Fields()[i].Type, value, nil)), Null: value == nil}
	}
	return args, nil
}

// deallocate drops them all if name is empty.
func (x *execution) deallocate(name string) (pgwire.Result, error) {
	if name == "" {
		x.deallocateAll()
		return done("DEALLOCATE ALL"), nil
	}
	if _, exists := x.client.Prepared[name]; !exists {
		return nil, noStatement(name)
	}
	delete(x.client.Prepared, name)
	return done("DEALLOCATE"), nil
}

// deallocateAll spares the protocol's unnamed statement.
func (s *Session) deallocateAll() {
	maps.DeleteFunc(s.client.Prepared, func(name string, _ pgwire.Prepared) bool { return name != "" })
}

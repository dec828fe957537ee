package engine

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// numberParameters gives each question mark the number after the highest so far, as DuckDB does.
func numberParameters(tokens ducksql.Tokens) (ducksql.Tokens, error) {
	tokens = slices.Clone(tokens)
	highest := 0
	for i, t := range tokens {
		if t.Kind != ducksql.Param {
			continue
		}
		number, _ := strconv.Atoi(t.Text)
		if t.Text == "" {
			number = highest + 1
		}
		if number < 1 || number > maxParameters {
			return nil, errs.New(errs.UndefinedParameter, "there is no parameter $%s", t.Text).At(t.Position)
		}
		tokens[i].Text, highest = strconv.Itoa(number), max(highest, number)
	}
	return tokens, nil
}

// parameterAt returns the number of the parameter that a token is, or 0.
func parameterAt(t ducksql.Token) (number int) {
	if t.Kind == ducksql.Param {
		number, _ = strconv.Atoi(t.Text)
	}
	return number
}

// writtenValue is a parameter's value for DuckDB. It arrives in PostgreSQL's text, whatever the dialect.
func (x *execution) writtenValue(number int) (*pg.Node, error) {
	values := &execution{Session: x.Session, ctx: x.ctx, statement: &statement{dialect: postgresDialect}, args: x.args, started: x.started}
	defer values.close()
	value, err := values.valueOf(&pg.ParamRef{Number: int32(number), Location: -1})
	if err == nil && value.GetAConst() == nil {
		_, err = values.lowerScalar(value, nil, nil)
	}
	return value, err
}

// fillParameters puts each value in its place among tokens.
func (x *execution) fillParameters(tokens ducksql.Tokens) (edits []edit, err error) {
	for i, t := range tokens {
		if t.Kind != ducksql.Param || x.lacksValues() {
			continue
		}
		value, err := x.writtenValue(parameterAt(t))
		if err != nil {
			return nil, err
		}
		text, err := sql.ToDuck(value)
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit{span{i, i + 1}, "(" + text + ")"})
	}
	return edits, nil
}

// fillTree is fillParameters for a tree, which it changes.
func (x *execution) fillTree(tree *pg.Node) (err error) {
	pgtree.Walk(tree, func(n *pg.Node) bool {
		if param := n.GetParamRef(); param != nil && err == nil {
			var value *pg.Node
			if value, err = x.writtenValue(int(param.Number)); err == nil {
				n.Node = value.Node
			}
		}
		return true
	})
	return err
}

// describeAsWritten fills in the parameter types of a statement of DuckDB's dialect, and returns its fields.
func (x *execution) describeAsWritten(fromClient []uint32) ([]pgwire.Field, error) {
	tokens, err := numberParameters(x.statement.written)
	if err != nil {
		return nil, err
	}
	x.typeWrittenParameters(tokens, fromClient)
	_, returnsRows := writtenVerb(tokens)
	switch {
	case listsTables(tokens):
		return textFields("name"), nil
	case tokens[0].Is("explain"):
		return textFields(planColumn), nil
	case !returnsRows:
		return nil, nil
	}
	// Text stands in as an empty literal, which like the real one takes its type from its place, and a numeric as a decimal.
	x.args = []pgwire.Arg{}
	for _, oid := range x.statement.paramOIDs {
		standIn := pgwire.Arg{OID: oid, Null: true}
		if name, _ := pgvalue.TypeName(oid); name == "text" {
			standIn.Null = false
		} else if oid == pgtype.NumericOID {
			standIn.Text, standIn.Null = "0.0", false
		}
		x.args = append(x.args, standIn)
	}
	columns, err := x.writtenColumns(tokens)
	fields := fieldsOf(columns)
	hideSplices(fields)
	if x.statement.describedNames == nil && len(x.args) > 0 {
		for _, f := range fields {
			x.statement.describedNames = append(x.statement.describedNames, f.Name)
		}
	}
	x.keepDescribedNames(fields)
	return fields, err
}

// keepDescribedNames is needed because DuckDB names an expression after its text, which has the parameters' values.
func (x *execution) keepDescribedNames(fields []pgwire.Field) {
	if names := x.statement.describedNames; len(names) == len(fields) {
		for i, name := range names {
			if strings.ContainsAny(name, "('.") {
				fields[i].Name = name
			}
		}
	}
}

// typeWrittenParameters asks DuckDB for the types that the client left open. One that it cannot tell is text.
func (x *execution) typeWrittenParameters(tokens ducksql.Tokens, fromClient []uint32) {
	oids := slices.Clone(fromClient)
	for _, t := range tokens {
		oids = append(oids, make([]uint32, max(0, parameterAt(t)-len(oids)))...)
	}
	x.statement.paramOIDs = oids
	isOpen := func(oid uint32) bool { return oid == 0 || oid == pgtype.UnknownOID }
	inferred := map[int]types.Type{}
	if verb, _ := writtenVerb(tokens); verb != "" && slices.ContainsFunc(oids, isOpen) {
		inferred = x.inferWritten(tokens)
	}
	for i, oid := range oids {
		if t, found := inferred[i+1]; isOpen(oid) && found && t.ID != types.Unknown && t.ID != types.Null {
			oids[i] = pgvalue.OID(t)
		} else if isOpen(oid) {
			oids[i] = pgtype.TextOID
		}
	}
}

// inferWritten leaves a mistake in the statement to be reported when it is described or run.
func (x *execution) inferWritten(tokens ducksql.Tokens) map[int]types.Type {
	dry := x.dryRun()
	defer dry.close()
	inferred := map[int]types.Type{}
	if text, err := dry.spell(tokens, span{}); err == nil {
		described, _ := x.conn.Describe(x.ctx, text)
		for i, t := range described.Params {
			inferred[i+1] = t
		}
	}
	if dry.expander != nil {
		maps.Copy(inferred, dry.expander.ParamTypes())
	}
	return inferred
}

// writtenColumns are those that DuckDB gives a statement. For a PIVOT they may depend on the rows.
func (x *execution) writtenColumns(tokens ducksql.Tokens) ([]types.Column, error) {
	dry := x.dryRunOnSameVersions()
	defer dry.close()
	writes := slices.ContainsFunc(tokens.References(), func(r ducksql.Reference) bool { return r.Use == ducksql.Write })
	dry.shapeOnly = writes || !pivots(tokens)
	text, err := dry.spell(tokens, span{})
	if err != nil {
		return nil, err
	}
	if dry.shapeOnly {
		described, err := x.conn.Describe(x.ctx, text)
		return described.Columns, err
	}
	rows, err := x.conn.QueryWhole(x.ctx, text)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return rows.Columns(), nil
}

package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/functions"
	"github.com/weftdb/weft/internal/builtin"
	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// head is the start of a CREATE, an ALTER or a DROP.
type head struct {
	replace, temporary, conditional bool
	// kind is the index of a word such as TABLE, and start and end are those of the name.
	kind, start, end int
	name             []string
}

func headOf(tokens ducksql.Tokens) (h head) {
	h.kind = tokens.Skip(1, "or", "replace")
	h.replace = h.kind > 1
	if h.temporary = tokens.At(0).Is("create") && tokens.At(tokens.Skip(h.kind, "local")).Is("temp", "temporary"); h.temporary {
		h.kind = tokens.Skip(h.kind, "local") + 1
	}
	after := h.kind + 1
	if tokens.At(h.kind).Is("macro") {
		after = tokens.Skip(after, "table")
	}
	h.start = tokens.Skip(tokens.Skip(after, "if", "not", "exists"), "if", "exists")
	h.conditional = h.start > after
	h.name, h.end = tokens.Name(h.start)
	// In lower case, a name that was not quoted can be written in the same way in PostgreSQL's dialect.
	for i := range h.name {
		if tokens[h.start+2*i].Kind == ducksql.Word {
			h.name[i] = types.FoldName(h.name[i])
		}
	}
	return h
}

// defineWritten creates, alters or drops a table, a macro or a type.
func (x *execution) defineWritten(tokens ducksql.Tokens) (pgwire.Result, error) {
	h := headOf(tokens)
	verb, kind := tokens[0], tokens.At(h.kind)
	if !kind.Is("table", "macro", "function", "type") {
		return nil, x.refuseWritten()
	}
	if len(h.name) == 0 || len(h.name) > 3 {
		return nil, errs.New(errs.Syntax, "expected a name after %s", strings.ToUpper(kind.Text)).At(kind.Position)
	}
	tag := strings.ToUpper(verb.Text + " " + kind.Text)
	_, err := x.changeCatalog(tag, func() (err error) {
		switch {
		case !kind.Is("table"):
			return x.defineRoutine(tokens, h, tag)
		case verb.Is("alter"):
			return x.alterWrittenTable(tokens, h)
		}
		tag, err = x.createWrittenTable(tokens, h)
		return err
	})
	return done(tag), err
}

func (x *execution) createWrittenTable(tokens ducksql.Tokens, h head) (tag string, err error) {
	tag = "CREATE TABLE"
	table := dottedName(h.name)
	if h.temporary {
		table.Relpersistence = "t"
	}
	name, existing, err := x.placeTable(table)
	switch {
	case err != nil:
	case name.Schema != tempSchema && !x.isSuperuser():
		err = x.authorizeWrite(tag)
	case existing != nil && h.conditional:
		x.noticeExists(existing)
		return tag, nil
	case existing != nil && !h.replace:
		err = alreadyExists(existing)
	case existing != nil && existing.kind != kindTable:
		err = wrongKind(existing, kindTable)
	}
	if err != nil {
		return tag, err
	}
	body := tokens[h.end:]
	as := body.Find(0, "as")
	if err := x.checkStorable(body[:as]); err != nil {
		return tag, err
	}
	text, err := x.spell(body, span{min(as+1, len(body)), len(body)})
	if err != nil {
		return tag, err
	}
	create := "CREATE "
	if h.replace {
		create += "OR REPLACE "
	}
	if name.Schema == tempSchema {
		create += "TEMPORARY "
	}
	rows, err := x.execWritten(x.ctx, create+"TABLE "+placed(name, kindTable).duckName()+" "+text)
	if as < len(body) {
		tag = fmt.Sprint("SELECT ", rows)
	}
	return tag, err
}

func (x *execution) alterWrittenTable(tokens ducksql.Tokens, h head) error {
	if r, err := x.findWritten(h.name); err != nil || r == nil && h.conditional {
		return err
	}
	table, err := x.writtenTarget(h.name, "ALTER TABLE")
	if err != nil {
		return err
	}
	// That would change a name behind the back of the views that use it.
	if tokens.Skip(h.end, "set", "schema") > h.end {
		return x.unsupported()
	}
	if err := x.checkStorable(tokens[h.end:]); err != nil {
		return err
	}
	text, err := x.spell(tokens[h.end:], span{})
	if err == nil {
		err = x.define("ALTER TABLE " + table.duckName() + " " + text)
	}
	return err
}

// defineRoutine creates or drops a macro or a type, which only DuckDB keeps.
func (x *execution) defineRoutine(tokens ducksql.Tokens, h head, tag string) error {
	name, creates := h.name[len(h.name)-1], tokens[0].Is("create")
	start := tokens[:h.end].Spell()
	switch {
	case !creates && len(h.name) == 1 && h.end == len(tokens) && !x.isSuperuser():
		start = tokens[:h.start].Spell() + " temp.main." + types.QuoteName(name)
	case !h.temporary && !x.isSuperuser():
		return x.authorizeWrite(tag)
	case creates:
		if err := x.checkRoutineName(types.FoldName(name)); err != nil {
			return err
		}
	}
	body := tokens[h.end:]
	if !tokens[h.kind].Is("type") {
		if err := x.checkMacro(body, h.temporary); err != nil {
			return err
		}
	}
	text, err := x.spell(body, span{})
	if err == nil {
		if h.temporary {
			x.hasTemporaries, x.hasTemporaryRoutines = true, true
		}
		err = x.define(start + " " + text)
	}
	return err
}

func (x *execution) dropTemporaryRoutines() error {
	if !x.hasTemporaryRoutines {
		return nil
	}
	rows, err := x.conn.All(x.ctx, `SELECT DISTINCT if(function_type = 'macro', 'MACRO', 'MACRO TABLE'), function_name
		FROM system.main.duckdb_functions() WHERE database_name = 'temp'
		UNION ALL SELECT 'TYPE', type_name FROM system.main.duckdb_types() WHERE database_name = 'temp' AND NOT internal`)
	for _, row := range rows {
		if err == nil {
			err = x.define("DROP " + row[0].(string) + " temp.main." + types.QuoteName(row[1].(string)))
		}
	}
	return err
}

// checkRoutineName keeps a macro from standing in for a function that Weft's own SQL calls.
func (x *execution) checkRoutineName(name string) error {
	rows, err := x.conn.All(x.ctx, "SELECT 1 FROM system.main.duckdb_functions() WHERE database_name = 'system' AND lower(function_name) = "+types.QuoteText(name))
	if len(rows) > 0 || strings.HasPrefix(name, "weft_") || functions.Has(name) || len(builtin.Named(name)) > 0 {
		return errs.New(errs.ReservedName, "%q is the name of a built-in function", name).WithHint("Choose another name.")
	}
	return err
}

// checkMacro refuses what DuckDB could not keep: how Weft reads a relation holds for one statement.
// Nor may a macro that any user can call move a sequence.
func (x *execution) checkMacro(body ducksql.Tokens, temporary bool) error {
	for i, t := range body {
		if name := types.FoldName(t.Text); !temporary && movesSequence(name) && body.At(i+1).Is("(") {
			return errs.New(errs.FeatureNotSupported, "a stored macro cannot call %s", name).WithHint("Use a temporary macro.").At(t.Position)
		}
	}
	if !temporary {
		if err := x.checkStorable(body); err != nil {
			return err
		}
	}
	references := body.References()
	if slices.ContainsFunc(references, func(r ducksql.Reference) bool { return r.Use == ducksql.Write || x.isKeptByWeft(r) }) {
		return errs.New(errs.FeatureNotSupported, "a macro cannot read a dataset or a view, or change a table").WithHint("Use a view instead.")
	}
	return nil
}

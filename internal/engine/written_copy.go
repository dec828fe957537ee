package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/exports"
	"github.com/weftdb/weft/internal/sandbox"
	"github.com/weftdb/weft/internal/transfer"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// copyWritten takes COPY {table [(columns)] | (query)} {TO | FROM} 'file' [[WITH] (options)].
func (x *execution) copyWritten(tokens ducksql.Tokens) (pgwire.Result, error) {
	direction := tokens.Find(1, "to", "from")
	file, options := tokens.At(direction+1), tokens.Skip(direction+2, "with")
	if direction == 1 || file.Kind != ducksql.String || options < len(tokens) && (!tokens[options].Is("(") || tokens.Find(options+1) != len(tokens)-1) {
		return nil, errs.New(errs.FeatureNotSupported, "this form of COPY is not supported").
			WithHint("Name the file in single quotes, and put any options after it in parentheses.")
	}
	rows, query := tokens[1:direction], span{}
	var err error
	if tokens[direction].Is("from") {
		// The target is found as that of an INSERT.
		rows, err = slices.Concat(ducksql.Words("insert", "into"), rows), x.engine.sandbox.CheckImport(x.ctx, file.Text)
	} else {
		if !rows[0].Is("(") {
			rows = queryOfTable(rows)
		}
		if verb, _ := writtenVerb(rows[1:]); verb == "" || rows.Find(1) != len(rows)-1 {
			return nil, errs.New(errs.Syntax, "expected a table, or a query in parentheses").At(tokens[1].Position)
		}
		query = span{1, len(rows) - 1}
		if file.Text, err = x.exportPath(file.Text); err == nil {
			err = checkWrittenOptions(tokens[min(options+1, len(tokens)):])
		}
	}
	given := exports.WrittenOptions(tokens[options:])
	if err := cmp.Or(err, given.CheckFormat(file.Text, tokens[direction].Is("from"))); err != nil {
		return nil, err
	}
	text, err := x.spell(rows, query)
	if err == nil && given.IsArrow(file.Text) {
		return x.copyArrowWritten(text[1:len(text)-1], file.Text, given)
	}
	if err == nil && tokens[direction].Is("to") && !pivots(rows) {
		text, err = x.exporter().Convert(x.ctx, text[1:len(text)-1], given.Format(file.Text))
		text = "(" + text + ")"
	}
	if err != nil {
		return nil, err
	}
	rest, err := x.spell(tokens[direction+2:], span{})
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context, path string) (int64, error) {
		file.Text = path
		return x.execWritten(ctx, "COPY "+strings.TrimPrefix(text, "insert into ")+" "+ducksql.Tokens{tokens[direction], file}.Spell()+" "+rest)
	}
	var count int64
	if tokens[direction].Is("from") {
		count, err = transfer.Import(x.ctx, x.engine.dir.Spill(), file.Text, run)
	} else {
		count, err = transfer.Export(x.ctx, x.engine.dir.Spill(), file.Text, given.Format(file.Text), given.Names(), run)
	}
	return done(fmt.Sprint("COPY ", count)), err
}

// queryOfTable turns name [(columns)] into a query in parentheses.
func queryOfTable(table ducksql.Tokens) ducksql.Tokens {
	end, columns := table.Find(0, "("), ducksql.Words("*")
	if end < len(table)-1 {
		columns = table[end+1 : len(table)-1]
	}
	return slices.Concat(ducksql.Words("(", "select"), columns, ducksql.Words("from"), table[:end], ducksql.Words(")"))
}

// checkWrittenOptions takes the tokens after the opening parenthesis.
func checkWrittenOptions(options ducksql.Tokens) error {
	for start := 0; start < len(options)-1; {
		end := options.Find(start, ",")
		name, value := options[start].Text, options.At(start+1)
		if sandbox.IsNamingOption(types.FoldName(name)) && (end != start+2 || value.Kind == ducksql.Param || value.Kind == ducksql.Word) {
			return errs.New(errs.InvalidParameter, "COPY option %q takes a string", name).WithHint("Write it in single quotes.")
		}
		if err := sandbox.CheckExportOption(name, value.Text); err != nil {
			return err
		}
		start = end + 1
	}
	return nil
}

package engine

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/sandbox"
	"github.com/weftdb/weft/internal/types"
)

// span is the tokens from start to before end.
type span struct{ start, end int }

// edit puts Weft's own SQL in the place of some tokens, or between two.
type edit struct {
	span
	text string
}

// spell is the one way from tokens to DuckDB's SQL. It guards what they call, read and write, and
// fills in datasets, views and parameters. A query among them is planned if it can be.
func (x *execution) spell(tokens ducksql.Tokens, query span) (string, error) {
	edits, err := x.guardCalls(tokens)
	if err != nil {
		return "", err
	}
	references := tokens.References()
	if !x.shapeOnly && slices.ContainsFunc(references, func(r ducksql.Reference) bool { return r.Use == ducksql.Write }) {
		// This comes before any planning, which may take a snapshot.
		if x.writes = true; !x.planOnly {
			if err := x.announceWrite(); err != nil {
				return "", err
			}
		}
	}
	planned, err := x.planWritten(tokens[query.start:query.end])
	if err != nil {
		return "", err
	}
	if planned != "" {
		edits = append(edits, edit{query, planned})
	}
	for _, ref := range references {
		if planned != "" && ref.Start >= query.start && ref.End <= query.end {
			continue
		}
		text, err := x.respell(tokens, ref)
		if err != nil {
			return "", err
		}
		if strings.HasPrefix(text, "FROM ") && tokens.At(ref.Start-1).Is("table") {
			ref.Start--
		}
		if text != "" {
			edits = append(edits, edit{span{ref.Start, ref.End}, text})
		}
	}
	// A view's query has been through here by now, so the statement's own has the last word.
	x.unplanned = planned == ""
	params, err := x.fillParameters(tokens)
	return apply(tokens, append(edits, params...)), err
}

// apply leaves out an edit that lies within another.
func apply(tokens ducksql.Tokens, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out ducksql.Tokens
	next := 0
	for _, e := range edits {
		if e.start >= next {
			out = append(append(out, tokens[next:e.start]...), ducksql.Token{Kind: ducksql.Raw, Text: e.text})
			next = e.end
		}
	}
	return append(out, tokens[next:]...).Spell()
}

// guardCalls judges each name by the token after it and never by its place, so that it does not
// rest on an understanding of DuckDB's grammar.
func (x *execution) guardCalls(tokens ducksql.Tokens) (edits []edit, err error) {
	for i, t := range tokens {
		if t.Is("$") {
			return nil, errs.New(errs.FeatureNotSupported, "named parameters are not supported").WithHint("Write $1, $2 and so on.").At(t.Position)
		}
		parts, _ := tokens.Name(i)
		if err := x.engine.sandbox.CheckPossibleFile(x.ctx, strings.Join(parts, ".")); err != nil {
			return nil, err
		}
		if len(parts) == 0 || !tokens.At(i+1).Is("(") {
			continue
		}
		name, comma, arguments := types.FoldName(t.Text), tokens.Find(i+2, ","), 1
		if tokens.At(comma).Is(",") {
			arguments++
		}
		if err := x.checkFunction(name, arguments); err != nil {
			return nil, errs.From(err).At(t.Position)
		}
		switch {
		case sandbox.ReadsFiles(name):
			edits = append(edits, guard(sandbox.ReadableFunction, span{i + 2, comma})...)
		case !sandbox.Descends(name):
		case tokens.At(i - 1).Is("."):
			return nil, sandbox.NotAsMethod(name).At(t.Position)
		default:
			edits = append(edits, guard(sandbox.ShallowFunction, span{i + 2, comma})...)
			if arguments > 1 {
				edits = append(edits, guard(sandbox.ShallowFunction, span{comma + 1, tokens.Find(comma+1, ",")})...)
			}
		}
	}
	return edits, nil
}

// guard puts a call around an argument.
func guard(function string, argument span) []edit {
	return []edit{{span{argument.start, argument.start}, "system.main." + function + "("}, {span{argument.end, argument.end}, ")"}}
}

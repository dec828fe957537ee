package planner

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// mostProbes bounds the values that one expression is computed on while planning.
const mostProbes = 500_000

// probe has DuckDB compute expressions of one field on values from the summaries. The planner thus
// never imitates DuckDB's casts and functions; it needs to know only which of them are monotonic.
//
// Witnesses are monotonic expressions that together determine some others. If each is the same at
// a node's least and greatest value, it is the same on all values between, and so are those others.
type probe struct {
	d     *Dataset
	field int
	// outcome, if there is one, is the predicate; it is selected before the witnesses.
	outcome  bool
	selected string
	// operands counts the columns after the witnesses, which are those of their quotients.
	operands   int
	witnessed  bool
	clocks     clocks
	failed     bool
	atNull     *observation
	observed   map[ordinal.Value]*observation
	unobserved []ordinal.Value
}

type observation struct {
	outcome any
	// class is the same for two values just when all witnesses are, and the stretches of their quotients.
	class string
}

// newProbe probes a predicate, which may be nil, and witnesses, which are nil if there are none.
func (d *Dataset) newProbe(field int, predicate *pg.Node, witnesses []*pg.Node) (*probe, error) {
	p := &probe{d: d, field: field, outcome: predicate != nil, witnessed: len(witnesses) > 0, observed: map[ordinal.Value]*observation{}}
	p.failed = !ordinal.Ordered(d.fields[field].Type)
	operands := operandsOfQuotients(witnesses)
	p.operands = len(operands)
	var selected []string
	for i, expr := range slices.Concat([]*pg.Node{predicate}, witnesses, operands) {
		if expr == nil {
			continue
		}
		text, err := sql.ToDuck(expr)
		if err != nil {
			return nil, err
		}
		p.clocks.watch(d, field, expr)
		if i == 0 {
			text = "CAST(" + text + " AS BOOLEAN)"
		}
		selected = append(selected, text)
	}
	p.selected = strings.Join(selected, ", ")
	return p, nil
}

func isUTC(zone *time.Location) bool {
	return zone.String() == "UTC" || zone.String() == "Etc/UTC" || zone.String() == "GMT"
}

// want queues a value for the next run.
func (p *probe) want(v ordinal.Value) {
	if _, known := p.observed[v]; !known && len(p.observed) < mostProbes {
		p.observed[v], p.unobserved = nil, append(p.unobserved, v)
	}
}

// wantBounds queues what constantIn needs.
func (p *probe) wantBounds(s *summary.Stats) {
	if s != nil && s.Count() > 0 && (s.Min == s.Max || p.monotonicOver(s)) {
		p.want(s.Min)
		p.want(s.Max)
	}
}

// monotonicOver is false where NaN or an infinity may break the order, and where the clocks change.
func (p *probe) monotonicOver(s *summary.Stats) bool {
	t := p.d.fields[p.field].Type
	return p.witnessed && ordinal.Finite(t, s.Min) && ordinal.Finite(t, s.Max) && p.clocks.steadyOver(slicing.Calendar{Type: t}, s)
}

// run computes the queued values, and NULL the first time.
func (p *probe) run(ctx context.Context) error {
	if p.failed || len(p.unobserved) == 0 && p.atNull != nil {
		return nil
	}
	column := p.d.fields[p.field]
	values := [][]any{{nil}}
	for _, v := range p.unobserved {
		values = append(values, []any{ordinal.Decode(column.Type, v)})
	}
	from, release := p.d.Conn.Lend([]types.Column{column}, values)
	defer release()
	columns, rows, err := p.d.evaluate(ctx, "SELECT "+p.selected+" FROM "+from)
	if p.failed = len(rows) != len(values); p.failed {
		return err
	}
	observations := make([]observation, len(rows))
	for i, row := range rows {
		if p.outcome {
			observations[i].outcome, row = row[0], row[1:]
		}
		witnesses := len(row) - p.operands
		observations[i].class = classOf(row[:witnesses]) + stretchesOf(columns[len(columns)-p.operands:], row[witnesses:])
		if i > 0 {
			p.observed[p.unobserved[i-1]] = &observations[i]
		}
	}
	p.atNull, p.unobserved = &observations[0], p.unobserved[:0]
	return nil
}

func classOf(witnesses []any) string {
	var class []byte
	for _, w := range witnesses {
		switch x := w.(type) {
		case int64:
			class = strconv.AppendInt(class, x, 32)
		case string:
			class = strconv.AppendQuote(class, x)
		default:
			class = fmt.Append(class, w)
		}
		class = append(class, ',')
	}
	return string(class)
}

// constantIn returns what holds for all of a node's values that are not NULL, or nil if they may differ.
func (p *probe) constantIn(s *summary.Stats) *observation {
	if p.failed || s == nil || s.Count() == 0 || s.Min != s.Max && !p.monotonicOver(s) {
		return nil
	}
	low, high := p.observed[s.Min], p.observed[s.Max]
	if low == nil || high == nil || low.class != high.class {
		return nil
	}
	return low
}

// judge makes the probe a test: of a node's bounds, and failing that of each value in its set.
func (p *probe) judge(ctx context.Context, l *level, skip []bool) ([]verdict, error) {
	stats, err := l.stats(ctx, p.field)
	if err != nil {
		return nil, err
	}
	for i, s := range stats {
		if !skip[i] {
			p.wantBounds(s)
		}
	}
	if p.witnessed {
		if err := p.run(ctx); err != nil {
			return nil, err
		}
	}
	lists, complete := make([]*summary.Counted, len(stats)), make([]bool, len(stats))
	for i, s := range stats {
		if p.failed || skip[i] || s == nil || s.Count() == 0 || s.Min == s.Max || p.constantIn(s) != nil {
			continue
		}
		if l.values != nil {
			lists[i], err = l.values(ctx, i, p.field)
		}
		if complete[i] = lists[i] != nil; !complete[i] && l.sample != nil && err == nil {
			lists[i], err = l.sample(ctx, i, p.field)
		}
		if err != nil {
			return nil, err
		}
	}
	if !l.counting {
		if err := p.dropMixed(ctx, lists); err != nil {
			return nil, err
		}
	}
	for _, list := range lists {
		for j := 0; list != nil && j < list.Len(); j++ {
			p.want(list.At(j))
		}
	}
	if err := p.run(ctx); err != nil {
		return nil, err
	}
	verdicts := make([]verdict, len(stats))
	for i, s := range stats {
		if p.failed || skip[i] || s == nil {
			verdicts[i] = undecided(l.rows[i])
		} else {
			verdicts[i] = p.verdictOf(s, lists[i], complete[i])
		}
	}
	return verdicts, nil
}

// dropMixed tries a few values of each long list, and drops those in which some match and some do not.
// Their nodes are on the boundary whatever the other values say.
func (p *probe) dropMixed(ctx context.Context, lists []*summary.Counted) error {
	const tried = 24
	isLong := func(list *summary.Counted) bool { return list != nil && list.Len() > 2*tried }
	if !slices.ContainsFunc(lists, isLong) {
		return nil
	}
	for _, list := range lists {
		for j := 0; isLong(list) && j < tried; j++ {
			p.want(list.At(j * list.Len() / tried))
		}
	}
	err := p.run(ctx)
	for i, list := range lists {
		var matches, others bool
		for j := 0; isLong(list) && j < tried && (!matches || !others); j++ {
			if seen := p.observed[list.At(j*list.Len()/tried)]; seen != nil {
				matches, others = matches || seen.outcome == true, others || seen.outcome != true
			}
		}
		if matches && others {
			lists[i] = nil
		}
	}
	return err
}

func (p *probe) verdictOf(s *summary.Stats, list *summary.Counted, complete bool) (v verdict) {
	v.add(p.atNull.outcome, s.Nulls)
	if same := p.constantIn(s); same != nil {
		v.add(same.outcome, s.Count())
		return v
	}
	if list == nil {
		v.addUndecided(s.Count(), 0.5)
		return v
	}
	for i, rows := range list.Counts {
		switch seen := p.observed[list.At(i)]; {
		case seen == nil:
			v.addUndecided(rows, 0.5)
		case complete:
			v.add(seen.outcome, rows)
		case seen.outcome == true:
			v.addUndecided(rows, 1)
		default:
			v.addUndecided(rows, 0)
		}
	}
	return v
}

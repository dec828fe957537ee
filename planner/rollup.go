package planner

import (
	"context"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/summary"
)

// rollup plans the partial aggregates of a dataset's matching rows, by some keys.
//
// One rule makes it right. Rows that all match, and on which every key is the same, may be
// replaced by one row that holds those keys and their statistics: whatever is then joined to it,
// filtered or grouped by its keys happens to all of the rows alike. Rows for which that cannot be
// proved are scanned into partial aggregates of the same shape.
type rollup struct {
	*Dataset
	keys     []rollupKey
	measures []*measure
	// rowCount stands for count(*).
	rowCount measure

	// keyFields are the fields that the keys use. probes has the witnesses of those that have useful ones.
	keyFields   []int
	probes      map[int]*probe
	truncations map[int]*truncation
}

type rollupKey struct {
	// expr is in the dataset's columns, and term in its fields.
	expr *pg.Node
	term *term
	name string
}

// keyValue stands for a field's values in some rows: every key comes out the same for any of one class.
type keyValue struct {
	// value is nil for NULL.
	value *ordinal.Value
	class string
}

func exactKey(v *ordinal.Value) keyValue {
	if v == nil {
		return keyValue{class: "null"}
	}
	return keyValue{v, fmt.Sprintf("=%d%q", v.N, v.S)}
}

func (d *Dataset) newRollup() *rollup {
	return &rollup{Dataset: d, rowCount: measure{name: d.freeName("row_"), states: []state{countState}}, probes: map[int]*probe{}, truncations: map[int]*truncation{}}
}

// addKey returns the name of a key's column, or "" if the expression cannot be one.
func (r *rollup) addKey(ctx context.Context, expr *pg.Node) (string, error) {
	if i := slices.IndexFunc(r.keys, func(k rollupKey) bool { return pgtree.Equal(k.expr, expr) }); i >= 0 {
		return r.keys[i].name, nil
	}
	t, err := r.analyze(ctx, expr)
	if err != nil || t == nil || pgtree.Contains[*pg.Node_CollateClause](expr) {
		return "", err
	}
	r.keys = append(r.keys, rollupKey{expr, t, r.freeName(fmt.Sprint("group_", len(r.keys)))})
	return r.keys[len(r.keys)-1].name, nil
}

// plans returns one plan, or two that share the rows between them by time.
func (r *rollup) plans(ctx context.Context, filter Filter) ([]*Plan, error) {
	witnesses := map[int][]*pg.Node{}
	for _, key := range r.keys {
		for field, found := range r.witnesses(key.term.expr) {
			witnesses[field] = append(witnesses[field], found...)
		}
	}
	for field := range r.fields {
		if witnesses[field] == nil {
			continue
		}
		r.keyFields = append(r.keyFields, field)
		r.truncations[field] = r.truncationOf(field, witnesses[field])
		if useful := r.usefulWitnesses(witnesses[field]); useful != nil && r.truncations[field] == nil {
			var err error
			if r.probes[field], err = r.newProbe(field, nil, useful); err != nil {
				return nil, err
			}
		}
	}
	if err := r.wantUnits(ctx); err != nil {
		return nil, err
	}
	whole, err := r.planFor(ctx, filter)
	if err != nil || !whole.Scans() || len(whole.Indexes) > 0 || r.NoSummaries || r.NoPruning {
		return []*Plan{whole}, err
	}
	within, err := r.undecidedTimes(ctx, filter)
	if err != nil || within == nil {
		return []*Plan{whole}, err
	}
	rest, err := r.planFor(ctx, filter.and(within.complement()))
	if err != nil || rest.BytesRead >= whole.BytesRead {
		return []*Plan{whole}, err
	}
	edges, err := r.planFor(ctx, filter.and(within.conjunct()))
	if err != nil || rest.BytesRead+edges.BytesRead >= whole.BytesRead {
		return []*Plan{whole}, err
	}
	return []*Plan{rest, edges}, nil
}

// columns are those that the keys and measures read.
func (r *rollup) columns() []int {
	var used []*pg.Node
	for _, key := range r.keys {
		used = append(used, key.expr)
	}
	for _, m := range r.measures {
		used = append(used, m.expr)
	}
	return r.columnsIn(used...)
}

func (r *rollup) planFor(ctx context.Context, filter Filter) (*Plan, error) {
	return r.plan(ctx, &request{filter: filter, columns: r.columns(), rollup: r, counting: len(r.measures) == 0,
		summarize: func(ctx context.Context, nodes []node, l *level, verdicts []verdict) ([]*answer, error) {
			return r.summarize(ctx, filter, nodes, l, verdicts)
		}})
}

// summarize answers a node as a whole if it can, and otherwise by its slices.
func (r *rollup) summarize(ctx context.Context, filter Filter, nodes []node, l *level, verdicts []verdict) ([]*answer, error) {
	usable, err := r.measurable(ctx, l)
	if err != nil {
		return nil, err
	}
	counted := func(i int) bool {
		return verdicts[i].inside(nodes[i].rows) || len(r.measures) == 0 && verdicts[i].yes.least == verdicts[i].yes.most && !verdicts[i].outside()
	}
	for i, n := range nodes {
		usable[i] = usable[i] && !verdicts[i].outside() && (counted(i) || n.sets != nil && len(*n.sets) > 0 || len(r.measures) == 0)
	}
	keys := make([][]keyValue, len(r.keyFields))
	for k, field := range r.keyFields {
		if keys[k], err = r.keyValues(ctx, l, field, usable); err != nil {
			return nil, err
		}
	}

	answers, mixed := make([]*answer, len(nodes)), make([]*answer, len(nodes))
	for i, n := range nodes {
		if !usable[i] {
			continue
		}
		a := &answer{node: n, rows: verdicts[i].yes.least, keys: make([]keyValue, len(keys))}
		for k := range keys {
			a.keys[k] = keys[k][i]
		}
		if counted(i) && !slices.ContainsFunc(a.keys, keyValue.varies) {
			answers[i] = a
		} else {
			mixed[i] = a
		}
	}
	if err := r.slice(ctx, filter, l, mixed); err != nil {
		return nil, err
	}
	for i, a := range mixed {
		if a != nil && a.sliced != nil {
			answers[i] = a
		}
	}
	return answers, nil
}

func (k keyValue) varies() bool { return k.class == "" }

// measurable marks the nodes whose statistics give every measure. The sum of a + b is the sum of
// their sums only if neither is ever NULL, and only if both are finite does no NaN come of it.
func (r *rollup) measurable(ctx context.Context, l *level) ([]bool, error) {
	usable := slices.Repeat([]bool{true}, len(l.rows))
	for _, m := range r.measures {
		fields := m.fields()
		for i := 0; i < len(fields) && !m.plain(); i++ {
			stats, err := l.stats(ctx, fields[i])
			if err != nil {
				return nil, err
			}
			for node, s := range stats {
				finite := s.Count() == 0 || ordinal.Finite(r.fields[fields[i]].Type, s.Min) && ordinal.Finite(r.fields[fields[i]].Type, s.Max)
				usable[node] = usable[node] && finite && (s.Nulls == 0 || len(fields) == 1)
			}
		}
	}
	return usable, nil
}

// keyValues finds, for each wanted node, what stands for a field there. It varies where nothing does.
func (r *rollup) keyValues(ctx context.Context, l *level, field int, wanted []bool) ([]keyValue, error) {
	values := make([]keyValue, len(wanted))
	if !slices.Contains(wanted, true) {
		return values, nil
	}
	stats, err := l.stats(ctx, field)
	if err != nil {
		return nil, err
	}
	p := r.probes[field]
	for i, s := range stats {
		if p != nil && wanted[i] && s.Nulls == 0 {
			p.wantBounds(s)
		}
	}
	if p != nil {
		if err := p.run(ctx); err != nil {
			return nil, err
		}
	}
	for i, s := range stats {
		if wanted[i] {
			values[i] = r.keyValueIn(s, field, p)
		}
	}
	return values, nil
}

func (r *rollup) keyValueIn(s *summary.Stats, field int, p *probe) keyValue {
	if t := r.truncations[field]; t != nil && s.Nulls == 0 && s.Count() > 0 {
		if class := t.classIn(s); class != "" {
			return keyValue{&s.Min, class}
		}
	}
	switch {
	case s.Count() == 0:
		return exactKey(nil)
	case s.Nulls > 0 || !ordinal.Ordered(r.fields[field].Type):
		return keyValue{}
	case p != nil && p.constantIn(s) != nil:
		return keyValue{&s.Min, "~" + p.constantIn(s).class}
	case s.Min == s.Max:
		return exactKey(&s.Min)
	}
	return keyValue{}
}

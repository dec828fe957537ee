package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/summary"
)

// level is some nodes of the summary tree that are judged together.
type level struct {
	rows []int64
	// stats gives each node's statistics of a field. An entry is nil where they are not known.
	stats func(ctx context.Context, field int) ([]*summary.Stats, error)
	// These three may be nil, and may return nil: values gives a node's complete set of values,
	// sample values that are spread like its own, and bloom its filter.
	values func(ctx context.Context, node, field int) (*summary.Counted, error)
	sample func(ctx context.Context, node, field int) (*summary.Counted, error)
	bloom  func(ctx context.Context, node, field int) (summary.Bloom, error)
	// common, which is set with sample, gives a node's commonest values and the least that each occurs.
	common func(ctx context.Context, node, field int) (*summary.Counted, error)
	// counting asks for exact counts where value sets give them, even if they cannot settle a whole node.
	counting bool
}

// count bounds a number of rows, and guesses it.
type count struct {
	least, most int64
	guess       float64
}

func exactly(rows int64) count { return count{rows, rows, float64(rows)} }

// verdict counts the rows of a node for which a predicate is true, and for which it is false.
// For the rest it is NULL. Keeping both is what makes NOT sound: where x is NULL in every row,
// x > 1 is never true, and yet NOT (x > 1) is never true either.
type verdict struct {
	yes, no count
}

// undecided is the verdict on some rows about which nothing is proved.
func undecided(rows int64) verdict {
	half := count{0, rows, float64(rows) / 2}
	return verdict{half, half}
}

func (v verdict) outside() bool { return v.yes.most == 0 }

func (v verdict) inside(rows int64) bool { return v.yes.least == rows }

func (v verdict) not() verdict { return verdict{v.no, v.yes} }

// and applies Fréchet's bounds, which hold however the two sets of rows overlap. AND is true
// where both are, and false where either is, even if the other is NULL.
func (v verdict) and(w verdict, rows int64) verdict {
	n := float64(max(rows, 1))
	return verdict{
		yes: count{max(0, v.yes.least+w.yes.least-rows), min(v.yes.most, w.yes.most), v.yes.guess * w.yes.guess / n},
		no:  count{max(v.no.least, w.no.least), min(rows, v.no.most+w.no.most), v.no.guess + w.no.guess - v.no.guess*w.no.guess/n},
	}
}

// test judges a predicate on the nodes of a level.
type test interface {
	// judge may leave a node undecided if skip marks it, which saves loading its summaries.
	judge(ctx context.Context, l *level, skip []bool) ([]verdict, error)
}

// unknownTest is a predicate that only a scan can answer.
type unknownTest struct{}

func (unknownTest) judge(_ context.Context, l *level, _ []bool) ([]verdict, error) {
	verdicts := make([]verdict, len(l.rows))
	for i, rows := range l.rows {
		verdicts[i] = undecided(rows)
	}
	return verdicts, nil
}

// constantTest holds true, false or nil.
type constantTest struct{ value any }

func (t constantTest) judge(_ context.Context, l *level, _ []bool) ([]verdict, error) {
	verdicts := make([]verdict, len(l.rows))
	for i, rows := range l.rows {
		verdicts[i].add(t.value, rows)
	}
	return verdicts, nil
}

// add counts rows for which the predicate is known to be true, false or nil.
func (v *verdict) add(value any, rows int64) {
	switch value {
	case true:
		v.yes = count{v.yes.least + rows, v.yes.most + rows, v.yes.guess + float64(rows)}
	case false:
		v.no = count{v.no.least + rows, v.no.most + rows, v.no.guess + float64(rows)}
	}
}

// addUndecided counts rows of which about a share is true.
func (v *verdict) addUndecided(rows int64, share float64) {
	v.yes.most, v.yes.guess = v.yes.most+rows, v.yes.guess+share*float64(rows)
	v.no.most, v.no.guess = v.no.most+rows, v.no.guess+(1-share)*float64(rows)
}

type notTest struct{ of test }

func (t notTest) judge(ctx context.Context, l *level, skip []bool) ([]verdict, error) {
	verdicts, err := t.of.judge(ctx, l, skip)
	for i := range verdicts {
		verdicts[i] = verdicts[i].not()
	}
	return verdicts, err
}

type andTest []test

func (t andTest) judge(ctx context.Context, l *level, skip []bool) ([]verdict, error) {
	all, _ := constantTest{true}.judge(ctx, l, nil)
	skip = slices.Clone(skip)
	for _, each := range t {
		verdicts, err := each.judge(ctx, l, skip)
		if err != nil {
			return nil, err
		}
		for i, v := range verdicts {
			all[i] = all[i].and(v, l.rows[i])
			skip[i] = skip[i] || all[i].no.least == l.rows[i]
		}
	}
	return all, nil
}

// anyOf is OR, by De Morgan's law, which holds for NULL too.
func anyOf(tests []test) test {
	negated := make(andTest, len(tests))
	for i, t := range tests {
		negated[i] = notTest{t}
	}
	return notTest{negated}
}

// isNullTest needs only a count, so it works on a field of any type.
type isNullTest struct{ field int }

func (t isNullTest) judge(ctx context.Context, l *level, _ []bool) ([]verdict, error) {
	stats, err := l.stats(ctx, t.field)
	verdicts := make([]verdict, len(stats))
	for i, s := range stats {
		if s == nil {
			verdicts[i] = undecided(l.rows[i])
		} else {
			verdicts[i] = verdict{exactly(s.Nulls), exactly(s.Count())}
		}
	}
	return verdicts, err
}

func judgeAll(ctx context.Context, t test, l *level) ([]verdict, error) {
	return t.judge(ctx, l, make([]bool, len(l.rows)))
}

type statsLoader = func(ctx context.Context, field int) ([]*summary.Stats, error)

// oncePerField serves a filter that asks about a field many times.
func oncePerField(load statsLoader) statsLoader {
	loaded := map[int][]*summary.Stats{}
	return func(ctx context.Context, field int) ([]*summary.Stats, error) {
		if stats, found := loaded[field]; found {
			return stats, nil
		}
		stats, err := load(ctx, field)
		if err == nil {
			loaded[field] = stats
		}
		return stats, err
	}
}

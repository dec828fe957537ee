package planner

import (
	"context"

	"github.com/weftdb/weft/internal/parallel"
)

// loadsAtOnce is how many requests a loop over summaries on S3 has under way.
const loadsAtOnce = 64

// lookAhead spares a loop over items a round trip for each. It loads a batch of them at once, into the cache, where the
// loop then finds them. A failure is left for the loop to meet.
type lookAhead struct {
	// count is 0 if loads are quick.
	count int
	// needless, unless nil, marks the items that take no load of their own.
	needless func(item int) bool
	load     func(ctx context.Context, item int) error
	// The latest batch is of the items from first and before next.
	first, next int
}

func (e *Env) ahead(count int, load func(ctx context.Context, item int) error) *lookAhead {
	if !e.Cache.Remote() {
		count = 0
	}
	return &lookAhead{count: count, load: load}
}

// aheadByGroup is ahead for a load that is given each run of nodes that share a group.
func (e *Env) aheadByGroup(nodes []node, load func(ctx context.Context, run []node) error) *lookAhead {
	a := e.ahead(len(nodes), func(ctx context.Context, start int) error {
		return load(ctx, nodes[start:runEnd(nodes, start)])
	})
	a.needless = func(i int) bool { return i > a.first && nodes[i].group == nodes[i-1].group }
	return a
}

// reach is called before each item that the loop needs, in ascending order.
func (a *lookAhead) reach(ctx context.Context, item int) {
	if item < a.next || item >= a.count {
		return
	}
	var batch []int
	for a.first, a.next = item, item; a.next < a.count && len(batch) < loadsAtOnce; a.next++ {
		if a.needless == nil || !a.needless(a.next) {
			batch = append(batch, a.next)
		}
	}
	if len(batch) > 1 {
		_ = parallel.Each(ctx, len(batch), len(batch), func(ctx context.Context, _, i int) error { return a.load(ctx, batch[i]) })
	}
}

// loadingAhead makes one of a level's loaders. It has a lookAhead for each field that a test asks about.
func loadingAhead[T any](d *Dataset, nodes []node, load func(context.Context, node, int) (T, error)) func(ctx context.Context, node, field int) (T, error) {
	byField := map[int]*lookAhead{}
	return func(ctx context.Context, i, field int) (T, error) {
		if d.Cache.Remote() {
			if byField[field] == nil {
				byField[field] = d.aheadByGroup(nodes, func(ctx context.Context, run []node) (err error) {
					for n := 0; n < len(run) && err == nil; n++ {
						_, err = load(ctx, run[n], field)
					}
					return err
				})
			}
			byField[field].reach(ctx, i)
		}
		return load(ctx, nodes[i], field)
	}
}

// eachAtOnce is a loop whose steps do not depend on each other. On S3 they run side by side.
func (e *Env) eachAtOnce(ctx context.Context, count int, step func(ctx context.Context, item int) error) (err error) {
	if e.Cache.Remote() && count > 1 {
		return parallel.Each(ctx, loadsAtOnce, count, func(ctx context.Context, _, item int) error { return step(ctx, item) })
	}
	for item := 0; item < count && err == nil; item++ {
		err = step(ctx, item)
	}
	return err
}

func errorOf[T any](_ T, err error) error { return err }

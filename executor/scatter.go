package executor

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
)

// scatterFile is one thread's share of one partitioning.
type scatterFile struct {
	Ref store.Ref `json:"ref"`
	// Memory is what each macro-partition's rows in it take once loaded.
	Memory []int64 `json:"memory"`
}

// router deals one thread's rows into the groups of one or more partitionings.
type router struct {
	*worker
	routes []route
	held   []*rows.Batch
	bytes  int64
	// room is how much to hold before writing: enough to make blocks of a useful size.
	room int64
}

type route struct {
	key    *key
	groups []int32
	out    *blockWriter
}

func (a *attempt) newRouter(w *worker) *router {
	return &router{worker: w, room: a.Limits.HoldBytes() / int64(a.Limits.Threads)}
}

func (r *router) addRoute(ctx context.Context, to store.Store, name string, key *key, groups []int32) error {
	out, err := newBlockWriter(ctx, to, name, int(groups[len(groups)-1])+1)
	if err == nil {
		r.routes = append(r.routes, route{key, groups, out})
	}
	return err
}

// add takes a batch, which the caller may reuse afterwards.
func (r *router) add(b *rows.Batch) error {
	const usefulBlock = 256 << 10
	wanted := int64(0)
	for _, route := range r.routes {
		wanted = max(wanted, usefulBlock*int64(len(route.out.pending)))
	}
	if r.bytes += b.All().Bytes(); r.bytes < min(r.room, wanted) {
		r.held = append(r.held, b.Clone())
		return nil
	}
	r.held = append(r.held, b)
	return r.flush()
}

func (r *router) flush() error {
	for _, route := range r.routes {
		for _, b := range r.held {
			r.groupByBin(route.key, route.groups, b, route.out.add)
		}
		if err := route.out.flush(); err != nil {
			return err
		}
	}
	r.held, r.bytes = nil, 0
	return nil
}

// commit returns a file for each route.
func (r *router) commit() (files []scatterFile, err error) {
	if err := r.flush(); err != nil {
		return nil, err
	}
	for _, route := range r.routes {
		file := scatterFile{Memory: make([]int64, len(route.out.pending))}
		if file.Ref, err = route.out.commit(); err != nil {
			return nil, err
		}
		for _, b := range route.out.blocks {
			file.Memory[b.Group] += b.Memory
		}
		files = append(files, file)
	}
	return files, nil
}

func (r *router) abort() {
	for _, route := range r.routes {
		route.out.out.Abort()
	}
}

func scatterFolder(p *plan, partitioning int) string {
	return fmt.Sprintf("%s/scatter-%d", catalog.ScratchFolder(p.Draft), partitioning)
}

// scatter decodes some parts of the source once, and deals them into the macro-partitions of every partitioning.
func (a *attempt) scatter(ctx context.Context) (r result, err error) {
	k, err := newKeyed(a.Draft)
	if err != nil {
		return r, err
	}
	routers := make([]*router, min(a.Limits.Threads, len(a.task.Parts)))
	for lane, w := range newWorkers(len(routers)) {
		routers[lane] = a.newRouter(w)
		defer routers[lane].abort()
		for p := range k.keys {
			name := fmt.Sprintf("%s/%s-%d", scatterFolder(a.plan, p), a.name, lane)
			if err := routers[lane].addRoute(ctx, a.store, name, &k.keys[p], a.Macros[p]); err != nil {
				return r, err
			}
		}
	}
	reader, err := a.openReader(ctx, upTo(len(k.fields)), k.schema, a.Sizes.Row.InMemory)
	if err != nil {
		return r, err
	}
	defer reader.close()
	for _, part := range a.task.Parts {
		a.total.Add(part.Rows)
	}
	err = reader.read(ctx, a.task.Parts, func(lane, _ int, b *rows.Batch) error {
		a.advance(b.Len)
		routers[lane].placeOnCurves(k, b)
		return routers[lane].add(b)
	})
	if err != nil {
		return r, err
	}
	r.Scattered = make([][]scatterFile, len(k.keys))
	for _, router := range routers {
		files, err := router.commit()
		if err != nil {
			return r, err
		}
		for p, file := range files {
			r.Scattered[p] = append(r.Scattered[p], file)
		}
	}
	return r, nil
}

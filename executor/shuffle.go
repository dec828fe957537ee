package executor

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/store"
)

// shuffle tells each gather task which blocks of the scatter are its own.
type shuffle struct {
	// Stage numbers the scatter, and Scatters names the attempt that counts for each of its tasks.
	Stage    int      `json:"stage"`
	Scatters []string `json:"scatters"`
	// Lists is the file that holds each gather's list of blocks.
	Lists   string       `json:"lists"`
	Gathers []gatherTask `json:"gathers"`
}

// gatherTask is one macro-partition of one route, or a share of a heavy one.
type gatherTask struct {
	Route    int    `json:"route"`
	Macro    int32  `json:"macro"`
	Offset   int64  `json:"offset"`
	Size     int64  `json:"size"`
	Checksum uint32 `json:"crc32c"`
}

// scattered is a scatter task's result: a list of blocks for each route.
type scattered [][]byte

// appendBlock adds to a list, which at a petabyte has too many entries for JSON. The tag is a group in a scatter's list, and a
// scatter task in a gather's.
func appendBlock(list []byte, tag int64, b block) []byte {
	for _, n := range [...]int64{tag, b.file, b.offset, b.size, b.rows, b.memory} {
		list = binary.AppendUvarint(list, uint64(n))
	}
	return list
}

// eachBlock reports false if the list is damaged, or has a tag that is not below tags.
func eachBlock(list []byte, tags int, use func(tag int64, b block)) bool {
	r := ordinal.NewReader(list)
	for r.More() {
		var tag int64
		var b block
		for _, field := range [...]*int64{&tag, &b.file, &b.offset, &b.size, &b.rows, &b.memory} {
			*field = int64(r.Unsigned())
			r.Check(*field >= 0)
		}
		if !r.Check(tag < int64(tags)) {
			return false
		}
		use(tag, b)
	}
	return true
}

func (p *plan) scatterFolder(stage int) string {
	return fmt.Sprintf("%s/scatter-%d", job.ScratchFolder(p.Draft), stage)
}

func (p *plan) scatterPrefix(stage int, attempt string, route int) string {
	return fmt.Sprintf("%s/%s-%d", p.scatterFolder(stage), attempt, route)
}

// finishScatter returns the result of a task whose routes have scatterPrefix's names.
func finishScatter(ctx context.Context, r *router) (scattered, error) {
	routes, err := r.finish(ctx)
	lists := make(scattered, len(routes))
	for i, blocks := range routes {
		for _, b := range blocks {
			lists[i] = appendBlock(lists[i], b.group, b)
		}
	}
	return lists, err
}

// gatherList is a gather task in the making.
type gatherList struct {
	list   []byte
	memory int64
}

// planGathers turns the scatter's lists, which are by task, into lists by macro-partition, given each route's macro-partitions.
// A heavy one whose rows are divisible in any way is spread over several tasks.
func (a *attempt) planGathers(ctx context.Context, routes [][]int32, divisible func(route int, macro int32) bool) error {
	s := &shuffle{Stage: a.task.Stage.Number, Lists: a.scatterFolder(a.task.Stage.Number) + "/lists-" + a.name}
	lists := make([][][]gatherList, len(routes))
	for r, macros := range routes {
		lists[r] = make([][]gatherList, macroCount(macros))
	}
	err := eachResult(ctx, a, func(attempt string, result scattered) error {
		for r := range routes {
			whole := r < len(result) && eachBlock(result[r], len(lists[r]), func(macro int64, b block) {
				shares := lists[r][macro]
				if len(shares) == 0 || shares[len(shares)-1].memory+b.memory > a.Fleet.HoldBytes() && divisible(r, int32(macro)) {
					shares = append(shares, gatherList{})
				}
				last := &shares[len(shares)-1]
				last.list, last.memory, lists[r][macro] = appendBlock(last.list, int64(len(s.Scatters)), b), last.memory+b.memory, shares
			})
			if !whole {
				return damagedScratch(a.store, a.scatterPrefix(s.Stage, attempt, r))
			}
		}
		s.Scatters = append(s.Scatters, attempt)
		return nil
	})
	if err != nil {
		return err
	}
	var pieces [][]byte
	var offset int64
	for r := range lists {
		for macro, shares := range lists[r] {
			for _, share := range shares {
				size := int64(len(share.list))
				s.Gathers = append(s.Gathers, gatherTask{Route: r, Macro: int32(macro), Offset: offset, Size: size, Checksum: store.Checksum(share.list)})
				pieces, offset = append(pieces, share.list), offset+size
			}
		}
	}
	a.Spans, a.Shuffle = nil, s
	_, err = store.Put(ctx, a.store.CreateScratch, s.Lists, pieces...)
	return err
}

// blocksOf returns what a gather task reads.
func (a *attempt) blocksOf(ctx context.Context, t gatherTask) (blocks []block, err error) {
	s, list := a.Shuffle, make([]byte, t.Size)
	if err := readScratch(ctx, a.store, s.Lists, list, t.Offset); err != nil {
		return nil, err
	}
	whole := store.Checksum(list) == t.Checksum && eachBlock(list, len(s.Scatters), func(task int64, b block) {
		b.from, b.prefix = a.store, a.scatterPrefix(s.Stage, s.Scatters[task], t.Route)
		blocks = append(blocks, b)
	})
	if !whole {
		return nil, damagedScratch(a.store, s.Lists)
	}
	return blocks, nil
}

// dropShuffle frees the scatter's files, once every gather has its result.
func (a *attempt) dropShuffle(ctx context.Context) error {
	s := a.Shuffle
	if a.Shuffle = nil; s == nil {
		return nil
	}
	return a.store.DeleteFolder(ctx, a.scatterFolder(s.Stage))
}

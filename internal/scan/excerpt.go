package scan

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sort"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/fetch"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
)

// joinedBytes take far longer to decode than a query takes to start.
const joinedBytes = 1 << 20

// join returns one piece for two that follow each other, or nil. A scan of a few columns has little to read in each file.
func (f *flow) join(p, next *piece) *piece {
	joinable := func(p *piece) bool { return p.ranges != nil && p.picks == nil && p.file.isRemote() }
	if len(f.keys)+len(f.positions) > 0 || !joinable(p) || !joinable(next) || f.isFull(p) ||
		p.bytes+next.bytes > joinedBytes || len(p.joined) >= filesAhead || !p.from.footer.Resembles(next.from.footer) {
		return nil
	}
	both := *p
	both.joined = append(p.members(), next)
	both.rows, both.bytes, both.decoded = p.rows+next.rows, p.bytes+next.bytes, p.decoded+next.decoded
	return &both
}

// members each lie in one file.
func (p *piece) members() []*piece {
	if p.joined == nil {
		return []*piece{p}
	}
	return p.joined
}

// eachMember works on them all at once, since each may take a request.
func (f *flow) eachMember(p *piece, do func(ctx context.Context, i int, member *piece) error) error {
	members := p.members()
	return parallel.Each(f.ctx, len(members), len(members), func(ctx context.Context, _, i int) error {
		return f.blame(members[i].file, do(ctx, i, members[i]))
	})
}

// moves say where some disjoint, ascending ranges of a file lie in a work file.
type moves struct {
	from []files.Range
	to   []int64
}

func (m moves) place(offset int64) int64 {
	i := sort.Search(len(m.from), func(i int) bool { return m.from[i].Offset > offset }) - 1
	if i < 0 {
		return int64(parquet.MagicBytes)
	}
	return m.to[i] + min(offset-m.from[i].Offset, m.from[i].Length)
}

func (f *flow) recipeOf(p *piece) fetch.Recipe {
	if p.ranges == nil {
		return fetch.Recipe{}
	}
	text := fmt.Append(nil, leavesOf(p.from.footer, f.wanted))
	for _, member := range p.members() {
		text = fmt.Appendf(text, "%#v%v", member.file.State(), member.groups)
	}
	return sha256.Sum256(text)
}

// assemble writes a Parquet file of just a piece's row groups and the wanted columns.
func (f *flow) assemble(p *piece) error {
	for {
		if err := f.writeExcerpt(p); !errs.Has(err, errs.DiskFull) || !f.cache.Shrink() {
			return err
		}
	}
}

func (f *flow) writeExcerpt(p *piece) (err error) {
	out, err := p.work.Create()
	if err != nil {
		return cacheError(f.config.Dir, err)
	}
	defer func() { err = errors.Join(err, cacheError(f.config.Dir, out.Close())) }()
	write := func(offset int64, data []byte) error {
		_, err := out.WriteAt(data, offset)
		return cacheError(f.config.Dir, err)
	}
	members, size := p.members(), int64(parquet.MagicBytes)
	excerpt, moved := p.from.footer.Excerpt(leavesOf(p.from.footer, f.wanted)), make([]moves, len(members))
	for i, member := range members {
		m := &moved[i]
		m.from = fetch.Disjoint(member.ranges)
		for _, r := range m.from {
			m.to, size = append(m.to, size), size+r.Length
		}
		for _, g := range member.groups {
			excerpt.Add(&member.from.footer.Groups[g], func(chunk parquet.Extent) int64 { return m.place(chunk.Offset) })
		}
	}
	err = f.eachMember(p, func(ctx context.Context, i int, member *piece) error {
		err := member.from.each(ctx, moved[i].from, func(offset int64, data []byte) error { return write(moved[i].place(offset), data) })
		if err != nil {
			return err
		}
		return f.verifyCopied(member, out, moved[i])
	})
	if err != nil {
		return err
	}
	return errors.Join(write(0, []byte(parquet.Magic)), write(size, excerpt.End()))
}

func (o *opened) each(ctx context.Context, ranges []files.Range, use func(offset int64, data []byte) error) (err error) {
	if o.whole == nil {
		return o.in.Each(ctx, ranges, use)
	}
	for i := 0; i < len(ranges) && err == nil; i++ {
		err = use(ranges[i].Offset, o.whole[ranges[i].Offset:][:ranges[i].Length])
	}
	return err
}

func cacheError(dir string, err error) error {
	return files.LocalError("write to the cache in", dir, err)
}

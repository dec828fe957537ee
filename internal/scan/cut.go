package scan

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/parquet"
)

const (
	// A piece ends at about so many stored bytes. It ends sooner to give each thread some, but not before leastRows.
	pieceBytes = 8 << 20
	leastRows  = 1 << 16
	// mostPicks bounds a piece for a decoder, and expansion guesses what a stored byte takes once that has decoded it.
	mostPicks, expansion = 256, 4
)

// isFull reports whether a piece that is being cut should take no more.
func (t *table) isFull(p *piece) bool {
	return p.bytes >= pieceBytes || p.rows >= leastRows && (p.picks != nil || p.rows >= t.rows/int64(4*t.config.Threads))
}

func (f *flow) cut(ctx context.Context, file *File) (pieces []*piece, err error) {
	if !f.Stored && !f.Manifest.Source.Owned() && f.config.Allowed != nil {
		if err := f.config.Allowed(file.Path); err != nil {
			return nil, err
		}
	}
	from := &opened{File: file, in: f.cache.Input(file.State())}
	if f.decoder() != nil {
		pieces = f.cutForDecoder(from)
	} else if pieces, err = f.cutParquet(ctx, from); err != nil {
		return nil, err
	}
	for i, p := range pieces {
		p.file, p.from, p.last = file, from, i == len(pieces)-1
	}
	return pieces, nil
}

func (f *flow) cutParquet(ctx context.Context, from *opened) (pieces []*piece, err error) {
	from.footer, err = f.footers.Get(ctx, from.State(), func() (*parquet.Footer, int, error) { return f.readFooter(ctx, from) })
	if err != nil {
		return nil, err
	}
	leaves := leavesOf(from.footer, f.wanted)
	copied := len(f.wanted) > 0 && (from.isRemote() || from.hides(groupColumn))
	for i, g := range from.groupsAmong(len(from.footer.Groups)) {
		if g < 0 || g >= len(from.footer.Groups) {
			return nil, f.damaged(from.File, errRowCount)
		}
		group := &from.footer.Groups[g]
		if group.Rows == 0 && len(from.Picks) == 0 {
			continue
		}
		if len(pieces) == 0 || f.isFull(pieces[len(pieces)-1]) {
			pieces = append(pieces, new(piece))
		}
		p := pieces[len(pieces)-1]
		if p.groups, p.rows = append(p.groups, g), p.rows+group.Rows; len(from.Picks) > 0 {
			if rows := from.Picks[i].Rows; len(rows) > 0 && (rows[0] < 0 || rows[len(rows)-1] >= group.Rows) {
				return nil, f.damaged(from.File, errRowCount)
			}
			p.picks = append(p.picks, from.Picks[i])
		}
		for _, chunk := range chunksOf(group, leaves) {
			if chunk.Offset+chunk.Length > from.Size {
				return nil, f.damaged(from.File, errRowCount)
			}
			if p.bytes, p.decoded = p.bytes+chunk.Length, p.decoded+max(0, chunk.Decoded); copied {
				p.ranges = append(p.ranges, files.Range{Offset: chunk.Offset, Length: chunk.Length + from.slackAfter(chunk)})
			}
		}
		if copied && p.ranges == nil {
			return nil, f.damaged(from.File, errRowCount)
		}
	}
	return pieces, nil
}

func (f *flow) cutForDecoder(from *opened) (pieces []*piece) {
	perRow := float64(from.Size) / float64(max(1, from.SourceFile.Rows()))
	grow := func(p *piece, rows int64) {
		p.rows += rows
		p.bytes = int64(perRow * float64(p.rows))
		p.decoded = expansion * p.bytes
	}
	if len(from.Picks) > 0 {
		for picks := range slices.Chunk(from.Picks, min(mostPicks, 1+len(from.Picks)/f.config.Threads)) {
			p := &piece{picks: picks}
			grow(p, (&File{Picks: picks}).wantedRows())
			pieces = append(pieces, p)
		}
		return pieces
	}
	for _, g := range from.groupsAmong(len(from.RowGroups)) {
		if len(pieces) == 0 || f.isFull(pieces[len(pieces)-1]) {
			pieces = append(pieces, new(piece))
		}
		p := pieces[len(pieces)-1]
		p.groups = append(p.groups, g)
		grow(p, from.RowGroups[g])
	}
	return pieces
}

// groupsAmong lists the wanted row groups of a file that has so many.
func (f *File) groupsAmong(count int) (groups []int) {
	if len(f.Picks) == 0 {
		return format.Selection{Groups: f.Groups}.GroupsOf(count)
	}
	for _, pick := range f.Picks {
		groups = append(groups, int(pick.Block))
	}
	return groups
}

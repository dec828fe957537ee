package scan

import (
	"context"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/types"
)

const (
	// tailBytes are read where the footer's offset is not known.
	tailBytes = 64 << 10
	// smallBytes are not worth a round trip to avoid.
	smallBytes = 128 << 10
	// slackBytes hold the header of a dictionary page.
	slackBytes = 100
)

type footerKey = files.File

// wantsWhole reports whether a file's rows had better come with its footer: it is small, or a small scan needs all of it.
func (f *flow) wantsWhole(file *File) bool {
	return file.Size <= smallBytes || f.fileBytes <= pieceBytes && file.Groups == nil && len(file.Picks) == 0 && len(f.wanted) == f.inFiles
}

func (f *flow) readFooter(ctx context.Context, from *opened) (*parquet.Footer, int, error) {
	start := from.Footer
	if start <= 0 || start >= from.Size {
		start = max(0, from.Size-tailBytes)
	}
	if from.isRemote() && f.wantsWhole(from.File) && !from.in.Holds(files.Range{Offset: start, Length: from.Size - start}) {
		start = 0
	}
	read, err := from.in.Read(ctx, files.Range{Offset: start, Length: from.Size - start})
	if err != nil {
		return nil, 0, err
	}
	tail := read[0]
	if start == 0 {
		from.whole = tail
	}
	length, err := parquet.FooterLength(tail)
	length += int64(parquet.TrailerBytes)
	if err == nil && length > from.Size {
		err = errors.New("its footer is longer than the file")
	}
	if err != nil {
		return nil, 0, f.damaged(from.File, err)
	}
	if read, err = from.in.Read(ctx, files.Range{Offset: min(start, from.Size-length), Length: max(0, length-int64(len(tail)))}); err != nil {
		return nil, 0, err
	}
	// This copies the footer, which so keeps no more of the file in memory.
	tail = slices.Concat(read[0], tail[max(0, int64(len(tail))-length):])
	if from.hasChecksums() && crc32.ChecksumIEEE(tail) != from.FooterChecksum {
		return nil, 0, f.damaged(from.File, errFooterChecksum)
	}
	footer, err := parquet.ParseFooter(tail[:len(tail)-parquet.TrailerBytes])
	if err != nil {
		return nil, 0, f.damaged(from.File, err)
	}
	return footer, footer.Size(), nil
}

// leavesOf lists the chunks of a row group that hold some columns. It returns nil, for all of them, unless it is
// sure: DuckDB makes up a name for a column that has none, or the same as another.
func leavesOf(footer *parquet.Footer, wanted []types.Column) []int {
	byName := make(map[string]parquet.TopColumn, len(footer.Columns))
	for _, c := range footer.Columns {
		byName[types.FoldName(c.Name)] = c
	}
	if _, nameless := byName[""]; nameless || len(byName) < len(footer.Columns) {
		return nil
	}
	leaves := []int{}
	for _, column := range wanted {
		c, found := byName[types.FoldName(column.Name)]
		if !found {
			return nil
		}
		for leaf := range c.Leaves {
			leaves = append(leaves, c.First+leaf)
		}
	}
	return leaves
}

func (f *flow) cutParquet(ctx context.Context, from *opened) (pieces []*piece, err error) {
	from.footer, err = f.footers.Get(ctx, stateOf(from.SourceFile), func() (*parquet.Footer, int, error) { return f.readFooter(ctx, from) })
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

func chunksOf(group *parquet.Group, leaves []int) (chunks []parquet.Extent) {
	if leaves == nil {
		return group.Chunks
	}
	for _, leaf := range leaves {
		if leaf < len(group.Chunks) {
			chunks = append(chunks, group.Chunks[leaf])
		}
	}
	return chunks
}

func (o *opened) slackAfter(chunk parquet.Extent) int64 {
	if !o.footer.MayUnderstate {
		return 0
	}
	return max(0, min(slackBytes, o.Size-chunk.Offset-chunk.Length))
}

// hides reports whether the file has a column with the name of one of DuckDB's virtual ones.
func (o *opened) hides(virtual string) bool {
	return slices.ContainsFunc(o.footer.Columns, func(c parquet.TopColumn) bool { return types.FoldName(c.Name) == virtual })
}

// fetchThen brings what is to be read next into the cache. If it fails, that read will too, and say why.
func (f *flow) fetchThen() {
	if len(f.Then) == 0 || !f.Then[0].isRemote() || f.decoder() != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(f.ctx))
	stop := context.AfterFunc(f.life, cancel)
	f.background.Go(func() {
		defer stop()
		defer cancel()
		_ = survive(func() error {
			room := f.config.CacheBytes / 8
			for i := range f.Then {
				pieces, err := f.cut(ctx, &f.Then[i])
				var ranges []files.Range
				for _, p := range pieces {
					if room -= p.bytes; room >= 0 {
						ranges = append(ranges, p.ranges...)
					}
				}
				if err == nil && ranges != nil {
					err = pieces[0].from.in.Each(ctx, ranges, func(int64, []byte) error { return nil })
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

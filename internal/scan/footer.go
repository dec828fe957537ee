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
	footer, err := from.parseFooter(tail)
	if err != nil {
		return nil, 0, f.damaged(from.File, err)
	}
	return footer, footer.Size(), nil
}

// parseFooter is given the file's bytes from its footer on. Its errors are damage.
func (f *File) parseFooter(tail []byte) (*parquet.Footer, error) {
	if f.hasChecksums() && crc32.ChecksumIEEE(tail) != f.FooterChecksum {
		return nil, errors.New("its footer fails its checksum")
	}
	return parquet.ParseFooter(tail[:len(tail)-parquet.TrailerBytes])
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

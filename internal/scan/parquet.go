package scan

import (
	"context"
	"fmt"
	"strings"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

// DuckDB's virtual columns.
const groupColumn, rowColumn = "file_row_group_number", "file_row_number"

func (f *flow) readParquet(p *piece) (err error) {
	if p.work != nil && !p.work.Made {
		err = f.assemble(p)
	}
	if err == nil && p.file.isRemote() && p.file.ETag != "" {
		err = f.eachMember(p, func(_ context.Context, _ int, member *piece) error { return f.confirm(member) })
	}
	if err == nil {
		err = f.awaitTurn(p, f.config.Threads)
	}
	// The cache may have been cleared while the piece waited.
	if err == nil && p.work != nil && p.work.Lost() {
		err = f.assemble(p)
	}
	if err == nil {
		err = f.verifyLocal(p)
	}
	if err == nil {
		err = f.takeCore(p.relay)
	}
	if err != nil {
		return err
	}
	err = f.decodeParquet(p, func(b batch) error { return f.send(p.relay, b) })
	f.dropCore(p.relay)
	switch {
	case err != nil && (p.joined != nil || p.work != nil && p.work.Made) && f.ctx.Err() == nil && !errs.Has(err, errs.OutOfMemory):
		return f.findCulprit(p, err)
	case err == nil && !p.file.isRemote():
		// DuckDB opens a local file by itself, so that one is confirmed afterwards.
		err = f.confirm(p)
	}
	return f.blame(p.file, err)
}

func (f *flow) decodeParquet(p *piece, send func(batch) error) error {
	path := p.file.Path
	if p.work != nil {
		path = p.work.Path
	}
	c := newCursor(p, len(f.positions) > 0)
	if err := f.readRows(p, path, c, send); err != nil {
		return f.explain(p, path, err)
	}
	if c.left != 0 {
		return f.damaged(p.file, errRowCount)
	}
	return nil
}

func (f *flow) readRows(p *piece, path string, c *cursor, send func(batch) error) (err error) {
	if len(f.wanted) == 0 {
		for c.left > 0 && err == nil {
			err = send(c.advance(int(min(c.left, duck.BlockRows))))
		}
		return err
	}
	var conditions []string
	// DuckDB numbers the rows of the row groups that the footer lists.
	var before, through int64
	if p.work == nil {
		conditions = append(conditions, source.InGroups(p.groups))
		for g, group := range p.from.footer.Groups[:p.groups[len(p.groups)-1]+1] {
			if through += group.Rows; g < p.groups[0] {
				before = through
			}
		}
	} else {
		through = p.rows
	}
	if p.picks != nil && !p.from.hides(rowColumn) {
		head, tail := c.trim()
		conditions = append(conditions, fmt.Sprintf("%s BETWEEN %d AND %d", rowColumn, before+head, through-tail-1))
	}
	small := p.decoded/max(1, p.rows)*c.left <= runBytes
	readingOf := func(columns []types.Column) reading {
		return reading{
			query: f.selectFrom(path, columns, conditions, false), columns: columns, small: small,
			typed: func() string { return f.selectFrom(path, columns, conditions, true) },
			mode:  mode{lasting: p.work == nil, filtered: conditions != nil, huge: p.bytes > LargeGroupBytes},
		}
	}
	use := func(block *duck.Block) error {
		if int64(block.Len) > c.left {
			block.Free()
			return f.damaged(p.file, errRowCount)
		}
		b := c.advance(block.Len)
		b.block = block
		return send(b)
	}
	if runs := f.shareColumns(p, c.left); small && len(runs) > 1 {
		return f.readShared(p, runs, readingOf, use)
	}
	return f.readers.read(f.ctx, readingOf(f.wanted), use)
}

func (f *flow) selectFrom(path string, columns []types.Column, conditions []string, typed bool) string {
	selected, from := make([]string, len(columns)), source.ReadParquet(path)
	for i, column := range columns {
		if selected[i] = types.QuoteName(column.Name); typed {
			selected[i] = fmt.Sprintf("CAST(%s AS %s)", selected[i], column.Type)
		}
	}
	if typed {
		from = source.ReadColumns(f.Manifest, columns, path)
	}
	if conditions != nil {
		from += " WHERE " + strings.Join(conditions, " AND ")
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + from
}

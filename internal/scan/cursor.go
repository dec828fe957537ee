package scan

// cursor follows the rows of a piece of Parquet as they are decoded.
type cursor struct {
	*piece
	positions bool
	// The next row is at row in the piece's group at index, of whose picks so many are past. So many rows are left.
	index, picked int
	row, left     int64
}

func newCursor(p *piece, positions bool) *cursor {
	return &cursor{piece: p, positions: positions, left: p.rows}
}

func (c *cursor) rowsOf(index int) int64 { return c.from.footer.Groups[c.groups[index]].Rows }

// trim leaves out the rows before the first pick and after the last, and counts them.
func (c *cursor) trim() (head, tail int64) {
	if rows := c.picks[0].Rows; len(rows) > 0 {
		head = rows[0]
	}
	if last := len(c.picks) - 1; len(c.picks[last].Rows) > 0 {
		tail = c.rowsOf(last) - 1 - c.picks[last].Rows[len(c.picks[last].Rows)-1]
	}
	c.row, c.left = head, c.left-head-tail
	return head, tail
}

// advance passes some rows, and says which of them are wanted.
func (c *cursor) advance(count int) (b batch) {
	c.left -= int64(count)
	if c.picks == nil && !c.positions {
		return batch{len: count}
	}
	add := func(row int64) {
		if b.len++; c.positions {
			b.blocks, b.rows = append(b.blocks, int64(c.groups[c.index])), append(b.rows, row)
		}
	}
	for passed := int64(0); passed < int64(count); {
		end := min(c.rowsOf(c.index), c.row+int64(count)-passed)
		if c.picks == nil {
			for row := c.row; row < end; row++ {
				add(row)
			}
		} else {
			for rows := c.picks[c.index].Rows; c.picked < len(rows) && rows[c.picked] < end; c.picked++ {
				b.kept = append(b.kept, uint32(passed+rows[c.picked]-c.row))
				add(rows[c.picked])
			}
		}
		if passed, c.row = passed+end-c.row, end; end == c.rowsOf(c.index) {
			c.index, c.picked, c.row = c.index+1, 0, 0
		}
	}
	return b
}

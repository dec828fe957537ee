package pgvalue

const maxArrayDimensions = 6

// cursor reads from the front of data, and remembers if that ran short.
type cursor struct {
	data  []byte
	short bool
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.data) {
		c.short = true
		return nil
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) int32() int { return int(readSigned(c.take(4))) }

// appendDecodedArray drops the lower bounds, since every list starts at 1.
func appendDecodedArray(dst []byte, oid uint32, data []byte) ([]byte, error) {
	c := &cursor{data: data}
	dimensions, _, element := c.int32(), c.int32(), uint32(c.int32())
	if c.short || dimensions < 0 || dimensions > maxArrayDimensions || element != wireTypes[oid].element {
		return nil, malformed(oid)
	}
	lengths := make([]int, dimensions)
	empty := dimensions == 0
	for i := range lengths {
		if lengths[i], _ = c.int32(), c.int32(); lengths[i] < 0 {
			return nil, malformed(oid)
		}
		empty = empty || lengths[i] == 0
	}
	var err error
	if empty {
		dst = append(dst, "{}"...)
	} else {
		dst, err = c.appendDimension(dst, oid, lengths)
	}
	if err == nil && (c.short || len(c.data) > 0) {
		err = malformed(oid)
	}
	return dst, err
}

func (c *cursor) appendDimension(dst []byte, oid uint32, lengths []int) ([]byte, error) {
	if len(lengths) == 0 {
		return c.appendElement(dst, oid)
	}
	dst = append(dst, '{')
	for i := range lengths[0] {
		if i > 0 {
			dst = append(dst, ',')
		}
		var err error
		if dst, err = c.appendDimension(dst, oid, lengths[1:]); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}

func (c *cursor) appendElement(dst []byte, oid uint32) ([]byte, error) {
	size := c.int32()
	if size == -1 {
		return append(dst, "NULL"...), nil
	}
	data := c.take(size)
	if c.short {
		return nil, malformed(oid)
	}
	start := len(dst)
	dst, err := appendDecoded(dst, wireTypes[oid].element, data)
	if err != nil {
		return nil, err
	}
	return quoteElement(dst, start), nil
}

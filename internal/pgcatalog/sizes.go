package pgcatalog

import (
	"fmt"
	"math"
)

// assumedBytes is the width of a value of a type whose width varies.
const assumedBytes = 16

// bytesOf is exact for a dataset. Tables and indexes share one compressed file, so theirs is an estimate.
func (c *catalog) bytesOf(r *Relation) int64 {
	if r.ReadOnly {
		return r.Bytes
	}
	width := int64(0)
	for _, column := range r.Columns {
		size := column.pgType().Size
		width += either(size > 0, int64(size), assumedBytes)
	}
	return width * c.rowsOf(either(r.Index != nil, r.table, r))
}

func (c *catalog) bytesOfAll(relations []*Relation) (bytes int64) {
	for _, r := range relations {
		bytes += c.bytesOf(r)
	}
	return bytes
}

func sizeQuestions() []question {
	own := about(func(c *catalog, r *Relation, args []any) any {
		return either(len(args) == 1 || args[1] == "main", c.bytesOf(r), 0)
	})
	database := func(c *catalog, args []any) (any, error) {
		found, _, err := findDatabase(c, args[0])
		return when(found, c.bytesOfAll(c.relations)), err
	}
	all := []question{
		ask("pg_relation_size(regclass, fork text = 'main') int8", own),
		ask("pg_table_size(regclass) int8", own),
		ask("pg_indexes_size(regclass) int8", about(func(c *catalog, r *Relation, _ []any) any { return c.bytesOfAll(r.indexes) })),
		ask("pg_total_relation_size(regclass) int8", about(func(c *catalog, r *Relation, _ []any) any {
			return c.bytesOf(r) + c.bytesOfAll(r.indexes)
		})),
		ask("pg_database_size(name) int8", database),
		ask("pg_database_size(oid) int8", database),
		ask("pg_tablespace_size(oid) int8", func(c *catalog, args []any) (any, error) {
			return when(args[0] == int64(defaultTablespace), c.bytesOfAll(c.relations)), nil
		}),
	}
	for i := range all {
		all[i].countsRows = true
	}
	return all
}

// prettySize takes the smallest unit in which the rounded number is under 10240.
func prettySize(args []any) (any, error) {
	const limit = 10 << 10
	size := float64(args[0].(int64))
	for _, unit := range []string{"bytes", "kB", "MB", "GB", "TB"} {
		if math.Abs(math.Round(size)) < limit {
			return fmt.Sprintf("%.0f %s", math.Round(size), unit), nil
		}
		size /= 1 << 10
	}
	return fmt.Sprintf("%.0f PB", math.Round(size)), nil
}

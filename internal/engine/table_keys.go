package engine

import (
	"slices"

	"github.com/weftdb/weft/internal/lower"
)

// uniqueKeys lists a table's primary key, unique constraints and unique indexes.
func (x *execution) uniqueKeys(table *relation) (keys []lower.UniqueKey, err error) {
	d := decodeDefinition(table.comment)
	if d.Format == 0 {
		if d, err = x.defineTable(table); err != nil {
			return nil, err
		}
	}
	for _, k := range d.Constraints {
		if k.HasIndex() {
			keys = append(keys, lower.UniqueKey{Name: k.Name, Columns: k.Columns})
		}
	}
	known, err := x.relations(x.ctx)
	if err != nil {
		return nil, err
	}
	for _, r := range known.indexesOf(table) {
		// An index that DuckDB made by itself may be unique, on anything.
		key, index := lower.UniqueKey{}, decodeDefinition(r.comment).Index
		if index != nil && !index.Unique {
			continue
		} else if index != nil {
			for _, part := range index.Keys {
				key.Columns = append(key.Columns, part.Column)
			}
		}
		if slices.Contains(key.Columns, "") {
			key.Columns = nil
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// duckDefaults gives DuckDB's SQL for each of a table's defaults.
func (x *execution) duckDefaults(table *relation) (map[string]string, error) {
	rows, err := x.conn.All(x.ctx, "SELECT column_name, coalesce(\"default\", '') FROM (DESCRIBE "+table.duckName()+")")
	defaults := make(map[string]string, len(rows))
	for _, row := range rows {
		defaults[row[0].(string)] = row[1].(string)
	}
	return defaults, err
}

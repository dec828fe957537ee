// Package keyindex stores and reads the indexes of datasets: entries of a key, included values and a row's
// position, sorted by key in Parquet files of small row groups, called pages, under a tree of nodes.
package keyindex

import (
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/types"
)

// The columns of a position, counted from Shape.Values.
const (
	FileColumn = iota
	BlockColumn
	RowColumn
)

// Shape is the columns of an index's files.
type Shape struct {
	// Columns are the keys, the included columns and the position. One that the definition repeats is here once.
	Columns []types.Column
	// Keys counts the keys, and Values the keys and the included columns.
	Keys, Values int

	schema *parquet.Schema
}

// Sortable reports whether a type can be part of a key.
func Sortable(t types.Type) bool {
	return ordinal.Ordered(t) || t.ID == types.Interval || t.ID == types.TimeTZ
}

// NewShape refuses an index that a dataset with these columns cannot have.
func NewShape(columns []types.Column, index *manifest.Index) (*Shape, error) {
	s := &Shape{}
	for _, key := range index.Keys {
		if err := s.add(columns, key.Column, true); err != nil {
			return nil, err
		}
	}
	s.Keys = len(s.Columns)
	for _, name := range index.Include {
		if err := s.add(columns, name, false); err != nil {
			return nil, err
		}
	}
	s.Values = len(s.Columns)
	for _, c := range []types.Column{
		FileColumn:  {Name: "weft_file", Type: types.Of(types.Integer)},
		BlockColumn: {Name: "weft_block", Type: types.Of(types.BigInt)},
		RowColumn:   {Name: "weft_row", Type: types.Of(types.BigInt)},
	} {
		for types.Find(columns, c.Name) >= 0 {
			c.Name += "_"
		}
		s.Columns = append(s.Columns, c)
	}
	var err error
	s.schema, err = parquet.NewSchema(s.Columns)
	return s, err
}

func (s *Shape) add(columns []types.Column, name string, isKey bool) error {
	i := types.FindParsed(columns, name)
	if i < 0 {
		return errs.New(errs.UndefinedColumn, "column %q does not exist", name)
	}
	c := columns[i]
	if isKey && !Sortable(c.Type) {
		return errs.New(errs.UndefinedObject, "column %q has type %s, which cannot be the key of an index", c.Name, c.Type).
			WithHint("A key takes numbers, times, intervals, booleans, text, bytes and UUIDs. Other columns can go in INCLUDE.")
	}
	if _, err := parquet.NewSchema(columns[i : i+1]); err != nil {
		return errs.New(errs.FeatureNotSupported, "column %q has type %s, which an index cannot hold", c.Name, c.Type)
	}
	if !slices.ContainsFunc(s.Columns, func(other types.Column) bool { return other.Name == c.Name }) {
		s.Columns = append(s.Columns, c)
	}
	return nil
}

// Types are those of the columns.
func (s *Shape) Types() []types.Type {
	all := make([]types.Type, len(s.Columns))
	for i, c := range s.Columns {
		all[i] = c.Type
	}
	return all
}

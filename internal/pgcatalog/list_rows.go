package pgcatalog

import (
	"iter"
	"slices"
)

// ofKind yields the relations of some kinds.
func (s *Snapshot) ofKind(kinds ...Kind) iter.Seq[*Relation] {
	return func(yield func(*Relation) bool) {
		for _, r := range s.relations {
			if slices.Contains(kinds, r.Kind) && !yield(r) {
				return
			}
		}
	}
}

func tableList(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindTable) {
		add(row{
			"schemaname": r.Schema, "tablename": r.Name.Name, "tableowner": c.session.owner(), "hasindexes": len(r.indexes) > 0,
			"hasrules": false, "hastriggers": false, "rowsecurity": false,
		})
	}
	return nil
}

func viewList(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindView) {
		add(row{"schemaname": r.Schema, "viewname": r.Name.Name, "viewowner": c.session.owner(), "definition": r.viewDefinition()})
	}
	return nil
}

func indexList(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindIndex) {
		add(row{"schemaname": r.Schema, "tablename": r.table.Name.Name, "indexname": r.Name.Name, "indexdef": c.indexDefinition(r, false)})
	}
	return nil
}

func sequenceList(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindSequence) {
		q := r.Sequence
		add(row{
			"schemaname": r.Schema, "sequencename": r.Name.Name, "sequenceowner": c.session.owner(), "data_type": typeCalled(q.Type).OID,
			"start_value": q.Start, "min_value": q.Min, "max_value": q.Max, "increment_by": q.Increment, "cycle": q.Cycle, "cache_size": 1,
		})
	}
	return nil
}

func (c *catalog) countRows() (err error) {
	c.rowCounts, err = c.session.RowCounts()
	return err
}

func (c *catalog) rowsOf(r *Relation) int64 { return either(r.ReadOnly, r.Rows, c.rowCounts[r.Name]) }

// tableStatistics leaves NULL what Weft does not count.
func tableStatistics(c *catalog, add func(row)) error {
	if err := c.countRows(); err != nil {
		return err
	}
	for r := range c.ofKind(KindTable) {
		if r.schema.oid != systemOID {
			add(row{"relid": r.oid, "schemaname": r.Schema, "relname": r.Name.Name, "n_live_tup": c.rowsOf(r)})
		}
	}
	return nil
}

func tableReads(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindTable) {
		if r.schema.oid != systemOID {
			add(row{"relid": r.oid, "schemaname": r.Schema, "relname": r.Name.Name})
		}
	}
	return nil
}

func indexStatistics(c *catalog, add func(row)) error {
	for r := range c.ofKind(KindIndex) {
		add(row{"relid": r.table.oid, "indexrelid": r.oid, "schemaname": r.Schema, "relname": r.table.Name.Name, "indexrelname": r.Name.Name})
	}
	return nil
}

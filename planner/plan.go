package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/internal/types"
)

// Read accounts for one read of a dataset.
type Read struct {
	Dataset manifest.Name
	Layout  string
	// A cell that is neither summarized nor scanned is skipped.
	CellsTotal, CellsSummarized, CellsScanned int64
	// BytesRead is the stored size of the scanned cells' wanted columns, and Requests the files that they are in.
	RowsScanned, BytesRead, Requests int64
	// Notes say why summaries were not used, and what would help.
	Notes []string
}

// Plan is how a read is answered: some nodes from their summaries, and the rest by a scan.
type Plan struct {
	Read
	d       *Dataset
	filter  Filter
	answers []*answer
	// scans are SELECTs of all columns, which together hold every other row that may match.
	scans []string
}

// Scan plans to read some columns of the rows that may match a filter.
func (d *Dataset) Scan(ctx context.Context, filter Filter, columns []int) (*Plan, error) {
	return d.plan(ctx, &request{filter: filter, columns: columns})
}

// Summarize is Scan, but takes the nodes in which every row matches from their summaries.
func (d *Dataset) Summarize(ctx context.Context, filter Filter, columns []int) (*Plan, error) {
	return d.plan(ctx, &request{filter: filter, columns: columns, summarize: wholeIfInside})
}

func (d *Dataset) newPlan(filter Filter) *Plan {
	return &Plan{Read: Read{Dataset: d.Manifest.Name}, d: d, filter: filter}
}

func (d *Dataset) plan(ctx context.Context, r *request) (*Plan, error) {
	p := d.newPlan(r.filter)
	r.columns = slices.Compact(slices.Sorted(slices.Values(append(d.ColumnsIn(r.filter.exprs()...), r.columns...))))
	for i := range d.Manifest.Segments {
		segment := &d.Manifest.Segments[i]
		if len(segment.Layouts) == 0 {
			if err := p.addSource(ctx, segment, r); err != nil {
				return nil, err
			}
			continue
		}
		c, err := d.choose(ctx, segment, r)
		if err != nil {
			return nil, err
		}
		p.CellsTotal += c.layout.Cells
		p.add(c)
	}
	return p, nil
}

func (p *Plan) nameLayout(name string) {
	if p.Layout == "" {
		p.Layout = name
	} else if !slices.Contains(strings.Split(p.Layout, "; "), name) {
		p.Layout += "; " + name
	}
}

func (p *Plan) add(c *choice) {
	p.nameLayout(c.layout.Name)
	p.answers, p.BytesRead = append(p.answers, c.answers...), p.BytesRead+c.bytes
	for _, a := range c.answers {
		p.CellsSummarized += a.node.cells
	}
	var files []*tree.Partition
	cells := map[*tree.Partition][]string{}
	for _, n := range c.scanned {
		p.CellsScanned, p.RowsScanned = p.CellsScanned+n.cells, p.RowsScanned+n.rows
		if _, listed := cells[n.partition]; !listed {
			files, cells[n.partition] = append(files, n.partition), nil
		}
		if n.cell >= 0 {
			cells[n.partition] = append(cells[n.partition], strconv.Itoa(n.cell))
		}
	}
	p.Requests += int64(len(files))

	// Files that need the same row groups share a reader, since a filter on the pair would prune nothing.
	var conditions []string
	paths := map[string][]string{}
	for _, file := range files {
		condition := ""
		if n := len(cells[file]); n > 0 && n < file.Cells {
			condition = " WHERE file_row_group_number IN (" + strings.Join(cells[file], ", ") + ")"
		}
		if paths[condition] == nil {
			conditions = append(conditions, condition)
		}
		paths[condition] = append(paths[condition], p.d.Cache.Locate(file.Data))
	}
	for _, condition := range conditions {
		p.scans = append(p.scans, fmt.Sprintf("SELECT * FROM read_parquet(%s, hive_partitioning = false)%s", source.FileList(paths[condition]), condition))
	}
}

// Scans reports whether any row is left to scan.
func (p *Plan) Scans() bool { return len(p.scans) > 0 }

// RowsSQL selects all columns of the cells to scan, without filtering them.
func (p *Plan) RowsSQL() string {
	if !p.Scans() {
		return ShapeSQL(p.d.Manifest.Columns)
	}
	return strings.Join(p.scans, " UNION ALL ")
}

// FromSQL is a FROM clause, and any WHERE, for the rows of the scan that match the filter.
func (p *Plan) FromSQL() (string, error) {
	where, err := p.filter.where()
	return fmt.Sprintf("FROM (%s) AS %s%s", p.RowsSQL(), types.QuoteName(p.Dataset.Name), where), err
}

// MergeInto adds a column's summaries of the nodes that are not scanned.
func (p *Plan) MergeInto(ctx context.Context, column int, merger *summary.Merger) error {
	nodes := make([]node, len(p.answers))
	for i, a := range p.answers {
		nodes[i] = a.node
	}
	return eachGroup(nodes, func(_ int, run []node) error {
		indexes := make([]int, len(run))
		for i, n := range run {
			indexes[i] = n.index
		}
		summaries, err := run[0].group.Summaries(ctx, column, merger.Type, merger.Wanted, indexes)
		for _, s := range summaries {
			merger.Add(s)
		}
		return cmp.Or(err, context.Cause(ctx))
	})
}

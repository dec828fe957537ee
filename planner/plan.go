package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/tree"
	"github.com/weftdb/weft/internal/types"
)

// Read accounts for one read of a dataset.
type Read struct {
	Dataset manifest.Name
	Layout  string
	// Format is the source's.
	Format string
	// Indexes names those that are used.
	Indexes []string
	// A cell that is neither summarized nor scanned is skipped.
	CellsTotal, CellsSummarized, CellsScanned int64
	// BytesRead is the stored size of the scanned cells' wanted columns, and Requests the files that they are in.
	RowsScanned, BytesRead, Requests int64
	// Remote says that those two count what S3 was asked for instead. Only Env.Measured sets it.
	Remote bool

	// unusedIndexes has a note for each.
	unusedIndexes []string
	cause         *cause
	traffic       *traffic
}

// Plan is how a read is answered: some nodes from their summaries, and the rest by a scan.
type Plan struct {
	Read
	d       *Dataset
	filter  Filter
	answers []*answer
	// scans together hold every other row that may match.
	scans []scan.Request
	// scanned has the nodes behind scans, unless an index is used.
	scanned []node
	// branches, if there are any, share those between them, and each applies what it must of the filter.
	branches []*Plan
	// entries are SELECTs that stand for more such rows, from an index alone.
	entries []string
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
	return &Plan{Read: Read{Dataset: d.Manifest.Name, Format: d.Manifest.Source.Format, cause: &cause{d: d, filter: filter}}, d: d, filter: filter}
}

func (d *Dataset) plan(ctx context.Context, r *request) (*Plan, error) {
	p := d.newPlan(r.filter)
	r.columns = slices.Compact(slices.Sorted(slices.Values(append(d.columnsIn(r.filter.exprs()...), r.columns...))))
	p.cause.columns, p.cause.rollup = r.columns, r.rollup
	unindexed, err := p.addIndexed(ctx, r)
	if err == nil {
		err = p.addUnindexed(ctx, unindexed, r)
	}
	return p, err
}

func (p *Plan) addUnindexed(ctx context.Context, segments []*manifest.Segment, r *request) error {
	if len(segments) == 0 {
		return nil
	}
	if len(segments[0].Layouts) == 0 {
		return p.addSource(ctx, segments, r)
	}
	choices, err := p.d.choose(ctx, segments, r)
	if err != nil {
		return err
	}
	for _, c := range choices {
		if p.CellsTotal += c.layout.Cells; len(c.answers)+len(c.scanned) > 0 {
			p.add(c, r.columns)
		}
	}
	p.Layout = cmp.Or(p.Layout, choices[0].layout.Name)
	return nil
}

func (p *Plan) nameLayout(name string) {
	if p.Layout == "" {
		p.Layout = name
	} else if !slices.Contains(strings.Split(p.Layout, "; "), name) {
		p.Layout += "; " + name
	}
}

func (p *Plan) add(c *choice, columns []int) {
	p.nameLayout(c.layout.Name)
	p.answers, p.BytesRead = append(p.answers, c.answers...), p.BytesRead+c.bytes
	for _, a := range c.answers {
		p.CellsSummarized += a.node.cells
	}
	p.addNodes(c.scanned, columns)
}

// addNodes scans some columns, and those of the filter.
func (p *Plan) addNodes(nodes []node, columns []int) {
	p.scanned = append(p.scanned, nodes...)
	var partitions []node
	scanned := map[*tree.Partition]*scan.File{}
	for _, n := range nodes {
		p.CellsScanned, p.RowsScanned = p.CellsScanned+n.cells, p.RowsScanned+n.rows
		file := scanned[n.partition]
		if file == nil {
			file = new(scan.StoredFile(p.d.Cache.Locate(n.partition.Data), n.partition.Data))
			partitions, scanned[n.partition] = append(partitions, n), file
		}
		if file.Rows += n.rows; n.cell >= 0 {
			file.Groups = append(file.Groups, n.cell)
		}
	}
	needed := append([]int{}, slices.Concat(columns, p.d.mayRead, p.d.columnsIn(p.filter.exprs()...))...)
	slices.Sort(needed)
	needed = slices.Compact(needed)
	for _, n := range partitions {
		file := scanned[n.partition]
		if slices.Sort(file.Groups); len(file.Groups) == n.partition.Cells {
			file.Groups = nil
		}
		p.addRequest(scan.Request{Manifest: p.d.Manifest, Needed: needed, Stored: true, Built: n.segment.Columns, Files: []scan.File{*file}})
	}
	p.Requests += int64(len(partitions))
}

// addRequest lets one reader take the files of all segments that have the same columns.
func (p *Plan) addRequest(r scan.Request) {
	if len(r.Files) == 0 {
		return
	}
	i := slices.IndexFunc(p.scans, func(other scan.Request) bool {
		return other.Stored == r.Stored && sameColumns(other.Built, r.Built) && (other.Files[0].Picks == nil) == (r.Files[0].Picks == nil)
	})
	if i < 0 {
		p.scans = append(p.scans, r)
	} else {
		p.scans[i].Files = append(p.scans[i].Files, r.Files...)
	}
}

// Scans reports whether any row is left to scan.
func (p *Plan) Scans() bool { return len(p.scans)+len(p.entries) > 0 }

// rowsSQL selects all columns of the cells to scan, without filtering them.
func (p *Plan) rowsSQL() string {
	if !p.Scans() {
		return types.ShapeSQL(p.d.Manifest.Columns)
	}
	selects := make([]string, len(p.scans))
	for i, r := range p.scans {
		selects[i] = p.d.open(r)
	}
	if selects = append(selects, p.entries...); len(selects) == 1 || len(p.entries) == 0 {
		return strings.Join(selects, " UNION ALL ")
	}
	// If a query wants no column of a union, DuckDB reads the first, which an index may lack.
	first := types.QuoteName(p.d.freeName("first"))
	for i, each := range selects {
		selects[i] = fmt.Sprintf("SELECT true AS %s, * FROM (%s)", first, each)
	}
	return fmt.Sprintf("SELECT * EXCLUDE (%s) FROM (%s)", first, strings.Join(selects, " UNION ALL "))
}

// open gives SQL that reads some rows until Close.
func (d *Dataset) open(r scan.Request) string {
	query, release := d.Scanner.Open(files.WithMeter(d.base, &d.traffic.Meter), d.Conn, r)
	d.releases, d.traffic.remoteRows = append(d.releases, release), d.traffic.remoteRows || r.Remote()
	return query
}

// FromSQL is a FROM clause, and any WHERE, for the rows of the scan that match the filter.
func (p *Plan) FromSQL() (string, error) {
	if len(p.branches) > 0 {
		selects := make([]string, len(p.branches))
		for i, branch := range p.branches {
			from, err := branch.FromSQL()
			if selects[i] = "SELECT * " + from; err != nil {
				return "", err
			}
		}
		return fmt.Sprintf("FROM (%s) AS %s", strings.Join(selects, " UNION ALL "), types.QuoteName(p.Dataset.Name)), nil
	}
	where, err := p.filter.where()
	return fmt.Sprintf("FROM (%s) AS %s%s", p.rowsSQL(), types.QuoteName(p.Dataset.Name), where), err
}

// MergeInto adds a column's summaries of the nodes that are not scanned.
func (p *Plan) MergeInto(ctx context.Context, column int, merger *summary.Merger) error {
	nodes := make([]node, len(p.answers))
	for i, a := range p.answers {
		nodes[i] = a.node
	}
	load := func(ctx context.Context, run []node) ([]*summary.Summary, error) {
		indexes := make([]int, len(run))
		for i, n := range run {
			indexes[i] = n.index
		}
		return run[0].group.Summaries(ctx, column, merger.Type, merger.Wanted, indexes)
	}
	ahead := p.d.aheadByGroup(nodes, func(ctx context.Context, run []node) error { return errorOf(load(ctx, run)) })
	return eachGroup(nodes, func(start int, run []node) error {
		ahead.reach(ctx, start)
		summaries, err := load(ctx, run)
		for _, s := range summaries {
			merger.Add(s)
		}
		return cmp.Or(err, context.Cause(ctx))
	})
}

package planner

import (
	"cmp"
	"time"

	"github.com/weftdb/weft/internal/bins"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/rows"
)

// Grids are the round values at which a partitioning is best cut.
func Grids(m *manifest.Manifest, partitioning int) []bins.Grid {
	fields := m.Structure.Partitionings[partitioning].Fields
	if len(fields) > 1 {
		return bins.CurveGrids()
	}
	zone, err := time.LoadLocation(cmp.Or(m.Structure.CalendarZone, m.Structure.TimeZone))
	if err != nil {
		// Bins prove nothing, so those of another zone are as right, if less useful.
		zone = time.UTC
	}
	return bins.CalendarGrids(m.Fields()[fields[0]].Type, zone)
}

// ChooseBins cuts a partitioning into bins of about a partition each, given a sample with a column for
// each of its keys. It also returns the share of the rows that it expects in each bin.
func ChooseBins(m *manifest.Manifest, partitioning int, sizes Sizes, sample rows.Run, columns []int) (manifest.Bins, []float64) {
	var chosen manifest.Bins
	var keys rows.Vector
	if len(columns) == 1 {
		keys.Load(rows.Runs{sample}, columns[0])
	} else {
		axes := make([]ordinal.List, len(columns))
		for a, column := range columns {
			keys.Load(rows.Runs{sample}, column)
			axes[a] = bins.Axis(keys.SortedValues())
			chosen.Axes = append(chosen.Axes, axes[a].AppendBinary(nil))
		}
		keys = rows.Vector{Len: sample.Len(), Narrow: true, Numbers: new(bins.Curve).Places(sample, columns, axes)}
	}
	sorted, grids := keys.SortedValues(), Grids(m, partitioning)
	starts := bins.Cut(sorted, sizes.PartitionRows*float64(sample.Len())/float64(m.Rows()), grids)
	edges := bins.Edges(sorted, starts, grids)
	chosen.Edges = edges.AppendBinary(nil)

	shares := make([]float64, bins.Count(&edges))
	for _, bin := range bins.Assign(nil, &edges, &keys) {
		shares[bin] += 1 / float64(sample.Len())
	}
	return chosen, shares
}

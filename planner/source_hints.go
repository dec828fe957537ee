package planner

import (
	"context"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/summary"
	"github.com/weftdb/weft/internal/types"
)

const (
	// standInRows are one row for the values that a batch may hold, and one for its NULLs.
	standInRows = 2
	// mostNaNFields bounds the fields whose NaN is judged apart, each of which doubles the work.
	mostNaNFields = 3
	hintLanes     = 16
	// mostNotices keeps a source of many files with bad hints from flooding the client.
	mostNotices = 10
)

// hinted judges record batches by their hints, which count neither NULLs nor NaN.
//
// Each batch is therefore judged as two rows that stand for all that it may hold. A verdict's upper
// bound is 0 for them only if no such row can match, so the batch is outside if they are; no count
// of the verdict means anything.
//
// NaN is above every number, so bounds that took it in would never rule out x BETWEEN 1 AND 2 in a
// batch of lower values. But in any one row, each field is either within its hints or NaN. A batch
// is outside if it is so in every such case.
type hinted struct {
	d       *Dataset
	decoder format.Decoder
	files   []manifest.SourceFile
	batches int
	bounds  map[int][]*format.Bounds
	// withNaN are the fields met so far that may hold NaN. The bits of asNaN say which of them are taken to.
	withNaN []int
	asNaN   int
}

func (h *hinted) judge(ctx context.Context, t test) ([]verdict, error) {
	standIns := slices.Clone(h.files)
	for i, file := range standIns {
		standIns[i].RowGroups = slices.Repeat([]int64{standInRows}, len(file.RowGroups))
		h.batches += len(file.RowGroups)
	}
	all := make([]verdict, h.batches)
	for h.asNaN = 0; h.asNaN < 1<<min(len(h.withNaN), mostNaNFields); h.asNaN++ {
		verdicts, err := judgeAll(ctx, t, h.d.rowGroupLevel(standIns, h.stats))
		if err != nil {
			return nil, err
		}
		for i, v := range verdicts {
			if !v.outside() {
				all[i] = undecided(standInRows)
			}
		}
	}
	return all, nil
}

func (h *hinted) stats(ctx context.Context, field int) ([]*summary.Stats, error) {
	if err := h.load(ctx, field); err != nil {
		return nil, err
	}
	stats, place := make([]*summary.Stats, h.batches), slices.Index(h.withNaN, field)
	for i, b := range h.bounds[field] {
		if b == nil {
			continue
		}
		s := &summary.Stats{Rows: standInRows, Min: b.Min, Max: b.Max}
		if b.OnlyNulls {
			s.Nulls = standInRows
		} else if b.Nulls {
			s.Nulls = 1
		}
		if b.NaN && place >= mostNaNFields {
			_, s.Max = everyNaN(h.d.fields[field].Type)
		} else if b.NaN && h.asNaN>>place&1 == 1 {
			s.Min, s.Max = everyNaN(h.d.fields[field].Type)
		}
		stats[i] = s
	}
	return stats, nil
}

// everyNaN is a range, since NaNs compare as equal and yet a function can tell their signs apart.
func everyNaN(t types.Type) (first, last ordinal.Value) {
	if t.ID == types.Float {
		return ordinal.Value{N: ordinal.Encode(t, float32(math.Inf(1))).N + 1}, ordinal.Value{N: math.MaxUint32}
	}
	return ordinal.Value{N: ordinal.Encode(t, math.Inf(1)).N + 1}, ordinal.Value{N: math.MaxUint64}
}

func (h *hinted) load(ctx context.Context, field int) error {
	if _, loaded := h.bounds[field]; loaded {
		return nil
	}
	byFile, notices := make([][]*format.Bounds, len(h.files)), make([][]string, len(h.files))
	err := parallel.Each(ctx, hintLanes, len(h.files), func(ctx context.Context, _, i int) (err error) {
		notice := func(message string) { notices[i] = append(notices[i], message) }
		byFile[i], err = h.decoder.Bounds(ctx, h.d.Scanner.Input(h.files[i]), h.files[i], h.d.fields[field], notice)
		return err
	})
	if err != nil {
		return err
	}
	for _, message := range slices.Concat(notices...) {
		h.d.noticeOnce(message)
	}
	h.bounds[field] = slices.Concat(byFile...)
	if slices.ContainsFunc(h.bounds[field], func(b *format.Bounds) bool { return b != nil && b.NaN }) {
		h.withNaN = append(h.withNaN, field)
	}
	return nil
}

// noticeOnce serves a statement that reads a dataset several times.
func (e *Env) noticeOnce(message string) {
	if e.Notice == nil || len(e.noticed) > mostNotices || slices.Contains(e.noticed, message) {
		return
	}
	if e.noticed = append(e.noticed, message); len(e.noticed) > mostNotices {
		message = "the min/max hints of more files or columns are ignored too"
	}
	e.Notice(message)
}

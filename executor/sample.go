package executor

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
)

// sampledFields are the fields of each partitioning, then of each entry, and then the time field.
func sampledFields(s *manifest.Structure) (fields []int) {
	for _, key := range slices.Concat(s.Partitionings, s.Entries) {
		fields = append(fields, key.Fields...)
	}
	if s.TimeField != nil {
		fields = append(fields, *s.TimeField)
	}
	return fields
}

// closeSample sizes the rows and chooses the bins. If executors are to share the sampling, that is a second stage.
// A task that holds all of the rows samples them itself.
func (a *attempt) closeSample(ctx context.Context) (n next, err error) {
	a.settleFleet()
	fields := sampledFields(a.Draft.Structure)
	var sample *rows.Batch
	if a.task.Stage.Tasks > 0 {
		sample, err = a.joinSamples(ctx, a.typesOf(fields))
	} else if err = a.chooseSizes(ctx, fields); err == nil {
		if !a.scatters() {
			return a.toLayouts(ctx)
		}
		parts := a.sampleParts(a.Sizes.Row.Keys)
		if tasks := planner.SampleTasks(a.Draft, a.Sizes, a.Fleet, len(parts)); tasks > 0 {
			return a.toSample(tasks), nil
		}
		sample, err = a.sampleKeys(ctx, fields, parts, 0, a.Sizes.Row.Keys)
	}
	if err == nil {
		err = a.chooseBins(sample)
	}
	if err != nil {
		return n, err
	}
	return a.toLayouts(ctx)
}

func (a *attempt) chooseSizes(ctx context.Context, fields []int) error {
	row, err := a.measureRows(ctx, fields)
	if err == nil {
		a.Sizes, err = planner.ChooseSizes(a.Draft, row, a.Fleet.Limits)
	}
	return err
}

// sample stores the keys from a share of the parts.
func (a *attempt) sample(ctx context.Context) (any, error) {
	parts, number, tasks := a.sampleParts(a.Sizes.Row.Keys), a.task.Number, a.task.Stage.Tasks
	first := number * len(parts) / tasks
	sample, err := a.sampleKeys(ctx, sampledFields(a.Draft.Structure), parts[first:(number+1)*len(parts)/tasks], first, a.Sizes.Row.Keys)
	if err != nil {
		return nil, err
	}
	return store.Put(ctx, a.store.CreateScratch, job.ScratchFolder(a.Draft)+"/sample-"+a.name, new(rows.Packer).Append(nil, rows.Runs{sample.All()}))
}

func (a *attempt) joinSamples(ctx context.Context, schema []types.Type) (*rows.Batch, error) {
	var all rows.Runs
	err := eachResult(ctx, a, func(_ string, ref store.Ref) error {
		packed, err := getScratch(ctx, a.store, ref)
		if err != nil {
			return err
		}
		share, err := rows.Unpack(packed, schema)
		if err == nil {
			all = append(all, share.All())
		}
		return err
	})
	return all.Copy(schema), err
}

// chooseBins adds the bins, macro-partitions and slices to the plan.
func (a *attempt) chooseBins(sample *rows.Batch) (err error) {
	segment, columns := &a.Draft.Segments[0], upTo(len(sample.Columns))
	for p, partitioning := range a.Draft.Structure.Partitionings {
		chosen, sizes := planner.ChooseBins(a.Draft, p, a.Sizes, sample.All(), columns[:len(partitioning.Fields)])
		for bin := range sizes {
			sizes[bin] *= float64(a.Draft.Rows()) * a.Sizes.Row.InMemory
		}
		segment.Bins, a.Macros = append(segment.Bins, chosen), append(a.Macros, planner.Macros(sizes, a.Fleet, len(a.Draft.Structure.Partitionings)))
		columns = columns[len(partitioning.Fields):]
	}
	a.Slicing, err = planner.ChooseSlices(a.Draft, a.Sizes, sample.All(), columns)
	return err
}

func (a *attempt) typesOf(fields []int) (schema []types.Type) {
	all := a.Draft.Fields()
	for _, field := range fields {
		schema = append(schema, all[field].Type)
	}
	return schema
}

// sampleParts thins the sample of wide keys, which is copied a few times, but leaves some rows for each bin.
func (a *attempt) sampleParts(keyBytes float64) []planner.Part {
	const copies, fewestInBin = 4, 8
	parts, taken := planner.SampleParts(a.Draft, a.Sizes, a.Fleet.Limits), 0.0
	for _, part := range parts {
		taken += part.Take
	}
	room := max(float64(a.Fleet.HoldBytes())/copies, 16<<20) / keyBytes
	room = max(room, fewestInBin*float64(a.Draft.Rows())/a.Sizes.PartitionRows)
	for i := range parts {
		parts[i].Take *= min(1, room/taken)
	}
	return parts
}

// sampler takes one random row from each stretch of the rows that it is shown.
type sampler struct {
	random       *rand.Rand
	stretch, end float64
	next, passed int
}

func newSampler(seed int, rows int64, take float64) *sampler {
	random, stretch := rand.New(rand.NewPCG(uint64(seed), 0)), float64(rows)/max(1, take)
	return &sampler{random: random, stretch: stretch, end: stretch, next: int(random.Float64() * stretch)}
}

func (s *sampler) pick(picked rows.Runs, b *rows.Batch) rows.Runs {
	for ; s.next < s.passed+b.Len; s.next, s.end = max(s.next+1, int(s.end+s.random.Float64()*s.stretch)), s.end+s.stretch {
		picked = append(picked, rows.Run{Batch: b, Start: s.next - s.passed, End: s.next - s.passed + 1})
	}
	s.passed += b.Len
	return picked
}

// sampleKeys samples some parts. It is seeded by their numbers, from first, so the same source gets the same bins.
func (a *attempt) sampleKeys(ctx context.Context, fields []int, parts []planner.Part, first int, keyBytes float64) (*rows.Batch, error) {
	reader, err := a.openReader(ctx, fields, a.typesOf(fields), keyBytes)
	if err != nil {
		return nil, err
	}
	defer reader.close()
	samplers, taken := make([]*sampler, len(parts)), make([]rows.Runs, len(parts))
	for i, part := range parts {
		samplers[i] = newSampler(first+i, part.Rows, part.Take)
		a.total.Add(part.Rows)
	}
	err = reader.read(ctx, parts, func(_, part int, b *rows.Batch) error {
		a.advance(b.Len)
		if picked := samplers[part].pick(nil, b); len(picked) > 0 {
			taken[part] = append(taken[part], picked.Copy(reader.schema).All())
		}
		return nil
	})
	return slices.Concat(taken...).Copy(reader.schema), err
}

// sampleLoaded samples the keys of all the rows.
func (a *attempt) sampleLoaded(batches []*rows.Batch) *rows.Batch {
	fields, take := sampledFields(a.Draft.Structure), 0.0
	for _, part := range a.sampleParts(a.Sizes.Row.Keys) {
		take += part.Take
	}
	var picked rows.Runs
	s := newSampler(0, a.Draft.Rows(), take)
	for _, b := range batches {
		picked = s.pick(picked, b.Project(fields))
	}
	return picked.Copy(a.typesOf(fields))
}

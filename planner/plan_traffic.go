package planner

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/files"
)

// traffic is what the reads of one reference to a dataset ask of S3.
type traffic struct {
	files.Meter
	// remoteRows is set once rows are to come from there, which makes the estimate of their bytes needless.
	remoteRows bool
}

// Begin returns the context to plan in. Its requests count for the next read that is recorded.
func (e *Env) Begin(ctx context.Context) context.Context {
	e.base = ctx
	return files.WithMeter(ctx, &e.planning)
}

// Record adds a read to the statement's.
func (d *Dataset) Record(read Read) {
	now := d.planning.Traffic()
	d.traffic.Add(files.Traffic{Requests: now.Requests - d.recorded.Requests, BytesRead: now.BytesRead - d.recorded.BytesRead})
	read.traffic, d.recorded = d.traffic, now
	// A read outlives its statement, and must not hold on to the plan.
	d.causes, read.cause = append(d.causes, read.cause), nil
	d.reads = append(d.reads, read)
}

// Reads accounts for all that was planned.
func (e *Env) Reads() []Read { return e.reads }

// Measured is Reads, with the requests and bytes that S3 has so far been asked for.
func (e *Env) Measured() []Read {
	reads := slices.Clone(e.reads)
	counted := map[*traffic]bool{}
	for i := range reads {
		read := &reads[i]
		if read.traffic.remoteRows {
			read.Requests, read.BytesRead, read.Remote = 0, 0, true
		}
		var more files.Traffic
		if !counted[read.traffic] {
			more, counted[read.traffic] = read.traffic.Traffic(), true
		}
		if i == len(reads)-1 {
			now := e.planning.Traffic()
			more.Requests, more.BytesRead = more.Requests+now.Requests-e.recorded.Requests, more.BytesRead+now.BytesRead-e.recorded.BytesRead
		}
		read.Requests, read.BytesRead, read.Remote = read.Requests+more.Requests, read.BytesRead+more.BytesRead, read.Remote || more.Requests > 0
	}
	return reads
}

package executor

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/scan"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/planner"
)

// A batch is small enough to be reordered within the processor's cache.
const (
	batchRows  = 1 << 16
	batchBytes = 16 << 20
)

// read calls use with each batch of the parts. The batch is reused once use returns.
func (r *reader) read(ctx context.Context, parts []planner.Part, use func(lane, part int, b *rows.Batch) error) error {
	batches := make([]*rows.Batch, len(r.conns))
	return parallel.Each(ctx, len(r.conns), len(parts), func(ctx context.Context, lane, part int) error {
		if batches[lane] == nil {
			batches[lane] = rows.NewBatch(r.schema)
		}
		request := r.requestFor(parts[part])
		if next := part + len(r.conns); next < len(parts) {
			if then := r.requestFor(parts[next]); then.Stored == request.Stored && then.Built == nil && request.Built == nil {
				request.Then = then.Files
			}
		}
		return r.readRequest(ctx, lane, request, batches[lane], func(b *rows.Batch) error { return use(lane, part, b) })
	})
}

func (r *reader) requestFor(part planner.Part) scan.Request {
	segment, request := &r.draft.Segments[0], scan.Request{Manifest: r.draft, Positions: r.positions}
	for number := part.File; number <= part.File+part.More; number++ {
		file := scan.File{SourceFile: segment.Files[number], Number: number, Groups: part.Groups, Rows: part.Rows}
		if part.More > 0 {
			file.Rows = file.SourceFile.Rows()
		}
		request.Files = append(request.Files, file)
	}
	if from := mergedFrom(segment, part.File); from != nil {
		request.Stored, request.Built = true, from.Columns
	}
	return request
}

func (r *reader) readPart(ctx context.Context, lane int, part planner.Part, b *rows.Batch, use func(*rows.Batch) error) error {
	return r.readRequest(ctx, lane, r.requestFor(part), b, use)
}

func (r *reader) readRequest(ctx context.Context, lane int, request scan.Request, b *rows.Batch, use func(*rows.Batch) error) error {
	from, release := r.scanner.Open(ctx, r.conns[lane], request)
	defer release()
	result, err := r.conns[lane].Query(ctx, fmt.Sprintf("SELECT %s FROM (%s)", r.selected, from))
	if err != nil {
		return r.blame(ctx, lane, request, err)
	}
	defer result.Close()
	b.Reset()
	var left int64
	for _, file := range request.Files {
		left += file.Rows
	}
	for {
		chunk, err := result.Next(ctx)
		if err == nil && chunk != nil {
			left -= int64(chunk.Len)
			err = b.Append(chunk)
		}
		if err == nil && (left < 0 || chunk == nil && left > 0) {
			err = errs.New(errs.BadFileFormat, "it does not hold the number of rows that its footer gives")
		}
		if err != nil {
			result.Close()
			return r.blame(ctx, lane, request, err)
		}
		if b.Len > 0 && (chunk == nil || b.Len >= batchRows || b.All().Bytes() >= r.maxBytes) {
			if err := use(b); err != nil {
				return err
			}
			b.Reset()
		}
		if chunk == nil {
			return nil
		}
	}
}

// blame names the file that a request failed in. Of several, that is the first that fails when it is read alone.
func (r *reader) blame(ctx context.Context, lane int, request scan.Request, err error) error {
	if ctx.Err() != nil || errs.Has(err, errs.ExternalInvocation) {
		return err
	}
	if all := request.Files; len(all) > 1 {
		b := rows.NewBatch(r.schema)
		for i := range all {
			request.Files, request.Then = all[i:i+1], nil
			if alone := r.readRequest(ctx, lane, request, b, func(*rows.Batch) error { return nil }); alone != nil {
				return alone
			}
		}
		return err
	}
	file := request.Files[0].SourceFile
	if !request.Stored && scan.IsPlain(r.draft, file) {
		if changed := source.Check(ctx, []manifest.SourceFile{file}); changed != nil {
			return changed
		}
	}
	if !strings.Contains(err.Error(), strconv.Quote(file.Path)) {
		err = fmt.Errorf("could not read %q: %w", file.Path, err)
	}
	failure := errs.From(err)
	if failure.Hint == "" && !request.Stored {
		failure.Hint = "If a key cannot be computed for some row, change the key; if the file is damaged, replace or remove it."
	}
	return failure
}

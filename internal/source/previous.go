package source

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/types"
)

// A file system stamps writes with a clock that ticks about so often, or once a second if its times have no fraction.
const fineTick, coarseTick = 10 * time.Millisecond, time.Second

// resume takes over what a previous version knows.
func (l *lister) resume(previous *manifest.Manifest) {
	l.Format, l.Types, l.Reader = previous.Source.Format, previous.Source.Types, previous.Source.Options
	l.earlier = manifest.FilesIn(previous.Segments)
	l.known = make(map[files.File]int, len(l.earlier))
	for i, file := range l.earlier {
		l.known[file.State()] = i
	}
}

// unchanged returns a file as the previous version has it.
func (l *lister) unchanged(c candidate) (file manifest.SourceFile, found bool) {
	if i, found := l.known[c.File]; found {
		file = l.earlier[i]
		file.Kept = false
		return file, true
	}
	return file, false
}

// shapesOf keeps those of files that have gone too, since their rows may be kept.
func (l *lister) shapesOf(found []inspected) map[string][]types.Column {
	shapes := map[string][]types.Column{}
	for _, file := range l.earlier {
		if columns, known := l.Previous.Source.Shapes[file.Shape]; known {
			shapes[file.Shape] = columns
		}
	}
	for _, file := range found {
		if file.schema != nil && file.Text == nil {
			shapes[file.Shape] = file.schema.columns
		}
	}
	return shapes
}

// outwaitTick returns once the clock has moved on from the times of some local files. A rewrite of the same size within
// one tick leaves no trace, so a file is read only when any later write is sure to change its time.
func outwaitTick(ctx context.Context, listed []candidate) error {
	var longest time.Duration
	for _, file := range listed {
		written, err := time.Parse(time.RFC3339Nano, file.ETag)
		tick := fineTick
		if written.Nanosecond() == 0 {
			tick = coarseTick
		}
		if age := time.Since(written); err == nil && age >= 0 {
			longest = max(longest, tick-age)
		}
	}
	return parallel.Pause(ctx, longest)
}

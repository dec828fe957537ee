package source

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/format/decoders"
	"github.com/weftdb/weft/internal/format/textfile"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/types"
)

// avroBytes is about the most that it takes to walk through an Avro file.
const avroBytes = 64 << 20

// inspected is a file and what it says of itself. Its format is empty if it is not part of the source.
type inspected struct {
	manifest.SourceFile
	format string
	// schema is nil for a file that was not opened, since the previous version has it.
	schema *schema
	survey *textfile.Survey
}

// inspector looks into the candidates of one location.
type inspector struct {
	*lister
	// longestFooter is the longest so far.
	longestFooter atomic.Int64
	// memory bounds the long footers and the runs of Avro blocks that are held at once.
	memory *semaphore.Weighted

	mu      sync.Mutex
	conn    *duck.Conn
	schemas map[[sha256.Size]byte]*schema
}

// inspectAll returns the files of the source in the order of their paths.
func inspectAll(ctx context.Context, conn *duck.Conn, location string, l *lister) ([]inspected, error) {
	candidates := slices.SortedFunc(maps.Values(l.found), func(a, b candidate) int { return strings.Compare(a.Path, b.Path) })
	found := make([]inspected, len(candidates))
	var unread []candidate
	var places []int
	for i, c := range candidates {
		if file, unchanged := l.unchanged(c); unchanged {
			found[i] = inspected{SourceFile: file, format: l.Format}
			continue
		}
		found[i] = inspected{SourceFile: manifest.SourceFile{Path: c.Path, Size: c.Size, ETag: c.ETag}, format: l.claimed(c)}
		unread, places = append(unread, c), append(places, i)
	}
	// Names that disagree need not wait for any file to be read.
	if err := checkOneFormat(location, found); err != nil {
		return nil, err
	}
	in := &inspector{lister: l, conn: conn, schemas: map[[sha256.Size]byte]*schema{}, memory: semaphore.NewWeighted(mostFooterBytes)}
	if err := outwaitTick(ctx, unread); err != nil {
		return nil, err
	}
	err := parallel.Each(ctx, lanesFor(location), len(unread), func(ctx context.Context, _, i int) error {
		file := &found[places[i]]
		err := in.inspect(ctx, unread[i], file)
		if file.schema != nil {
			file.Shape = file.schema.name
		}
		return Explain(file.Path, err)
	})
	if err != nil {
		return nil, err
	}
	for _, file := range found {
		if file.format == "" {
			l.passOver(file.Path)
		}
	}
	found = slices.DeleteFunc(found, func(f inspected) bool { return f.format == "" })
	if len(found) == 0 {
		if l.Previous != nil || len(l.Types) > 0 && formatOfName(l.passedOver).name == "" {
			return nil, nil
		}
		return nil, l.nothingAt(location)
	}
	if err := checkOneFormat(location, found); err != nil {
		return nil, err
	}
	if f := formatNamed(found[0].format); !f.readable {
		return nil, unsupportedFormat(found[0].Path, f)
	}
	return found, l.settleText(found)
}

func lanesFor(location string) int {
	if files.IsRemote(location) {
		return RemoteLanes
	}
	return runtime.GOMAXPROCS(0)
}

// claimed is the format that a file must have, or empty if its bytes are to tell.
func (l *lister) claimed(c candidate) string {
	if c.named && l.Format != "" {
		return l.Format
	}
	if f := l.textFormatOf(c.Path, c.named); f.text && f.name == l.Format {
		return f.name
	}
	if f := formatOfName(c.Path); !f.text {
		return f.name
	}
	return ""
}

func checkOneFormat(location string, found []inspected) error {
	first := slices.IndexFunc(found, func(f inspected) bool { return f.format != "" })
	for _, file := range found {
		if file.format != "" && file.format != found[first].format {
			return mixedFormats(location, found[first], file)
		}
	}
	return nil
}

func (in *inspector) inspect(ctx context.Context, c candidate, file *inspected) (err error) {
	ends := &ends{file: c.File}
	if file.format == "" {
		f, err := in.sniff(ctx, ends)
		switch {
		case err != nil:
			return err
		case f.name == "" && c.named && formatOfName(c.Path).text:
			f = formatOfName(c.Path)
		case f.name == "" && c.named:
			return wrongFormat(c, "", f)
		case !in.takes(f):
			return nil
		}
		file.format = f.name
	}
	switch {
	case !formatNamed(file.format).readable:
		return nil
	case !utf8.ValidString(c.Path):
		return errs.New(errs.InvalidEncoding, "the name of %q is not UTF-8", c.Path).WithHint("Rename the file.")
	case formatNamed(file.format).text:
		return in.inspectText(ctx, c, ends, file)
	case file.format == Parquet:
		err = in.inspectParquet(ctx, ends, file)
	default:
		err = in.inspectByDecoder(ctx, ends, file)
	}
	if err == nil && files.IsRemote(c.Path) || err != nil && !errs.Has(err, errs.BadFileFormat) {
		return err
	}
	// The head costs a request, so on S3 it serves only to tell a damaged file from one of another kind.
	if f, unread := ends.format(ctx); unread == nil && f.name != file.format {
		return wrongFormat(c, file.format, f)
	}
	return err
}

// sniff looks at the end first, since that is where the commonest formats have all else that is wanted of them.
func (in *inspector) sniff(ctx context.Context, ends *ends) (fileFormat, error) {
	if in.Format != decoders.Avro {
		if err := ends.readTail(ctx, in.guessFooter(ends.file)); err != nil {
			return fileFormat{}, err
		}
		for _, name := range []string{Parquet, decoders.Arrow} {
			if f := formatNamed(name); bytes.HasSuffix(ends.tail, []byte(f.magic)) {
				return f, nil
			}
		}
	}
	return ends.format(ctx)
}

func (in *inspector) inspectByDecoder(ctx context.Context, ends *ends, file *inspected) (err error) {
	if file.format == decoders.Arrow {
		err = ends.readTail(ctx, endBytes)
	} else if err = in.memory.Acquire(ctx, min(file.Size, avroBytes)); err == nil {
		defer in.memory.Release(min(file.Size, avroBytes))
		err = ends.readHead(ctx, endBytes)
	}
	if err != nil {
		return err
	}
	columns, described, err := decoders.For(file.format).(format.Describer).Describe(ctx, ends, file.SourceFile)
	if errs.Has(err, errs.DataCorrupted) {
		// Nothing of Weft's is damaged: as with Parquet, the file is bad input.
		refusal := errs.From(err)
		refusal.Code = errs.BadFileFormat
		return refusal
	} else if err != nil {
		return err
	}
	spelled, err := json.Marshal(columns)
	if err == nil {
		file.SourceFile = described
		file.schema, err = in.schemaOf(spelled, func() ([]types.Column, error) { return columns, nil })
	}
	return err
}

// schemaOf describes only the first file that spells its schema in some way. It alone may use the connection.
func (in *inspector) schemaOf(spelling []byte, describe func() ([]types.Column, error)) (*schema, error) {
	digest := sha256.Sum256(spelling)
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.schemas[digest] == nil {
		columns, err := describe()
		if err != nil {
			return nil, err
		}
		in.schemas[digest] = newSchema(columns)
	}
	return in.schemas[digest], nil
}

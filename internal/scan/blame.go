package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/source"
)

var errRowCount = errors.New("it does not hold the rows that it should")

func (f *flow) damaged(file *File, cause error) error {
	if f.Stored || file.hasChecksums() {
		return parquet.Damaged(file.Path, cause)
	}
	return errs.New(errs.BadFileFormat, "file %q is damaged: %w", file.Path, cause).WithHint("Replace or remove the file.")
}

// blame makes sure that an error names its file, and tells a file that has changed from one that is damaged.
func (f *flow) blame(file *File, err error) error {
	if err == nil || f.ctx.Err() != nil {
		return err
	}
	if errs.Has(err, errs.DataCorrupted) || errs.Has(err, errs.BadFileFormat) {
		f.cache.Forget(file.State())
	}
	switch lost := errors.Is(err, fs.ErrNotExist) || errors.Is(err, files.ErrChanged); {
	case lost && (f.Stored || file.hasChecksums() || f.Manifest.Source.Owned()):
		return parquet.Damaged(file.Path, errors.New("it is missing, or of another size"))
	case errs.Has(err, errs.DataCorrupted) && file.hasChecksums():
		return errs.From(err).WithHint(parquet.RebuildHint)
	case lost:
		return source.Explain(file.Path, err)
	case file.ETag != "" && !file.isRemote() && !errs.Has(err, errs.InsufficientPrivilege):
		if changed := source.Check(f.ctx, []manifest.SourceFile{file.SourceFile}); changed != nil {
			return changed
		}
	}
	if !strings.Contains(err.Error(), fmt.Sprintf("%q", file.Path)) {
		return fmt.Errorf("could not read %q: %w", file.Path, err)
	}
	return err
}

// explain takes an error of DuckDB's, which knows only the work file, for one in the file itself.
func (f *flow) explain(p *piece, path string, err error) error {
	failure := errs.From(err)
	switch failure.Code {
	case errs.QueryCanceled, errs.OutOfMemory, errs.DataCorrupted, errs.BadFileFormat:
		return err
	}
	failure.Message, failure.Hint = strings.ReplaceAll(failure.Message, path, p.file.Path), strings.ReplaceAll(failure.Hint, path, p.file.Path)
	if failure.Code == errs.DataException || failure.Code == errs.InvalidParameter {
		return f.damaged(p.file, failure)
	}
	return failure
}

// findCulprit reads each file of a piece afresh and alone, to name the one that failed.
func (f *flow) findCulprit(p *piece, failure error) error {
	spare := p.work.Made
	for _, member := range p.members() {
		member.work = p.work
		if err := f.assemble(member); err != nil {
			return err
		}
		err := f.decodeParquet(member, func(b batch) error {
			b.block.Free()
			return nil
		})
		if err != nil {
			return f.blame(member.file, err)
		}
	}
	if spare {
		return errs.New(errs.DataCorrupted, "a file in the cache in %q was damaged", f.config.Dir).WithHint("Run the statement again.")
	}
	return f.blame(p.file, failure)
}

package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
)

// missing is what becomes of the rows of a source file that has gone. With none given, it is refused.
type missing string

const (
	refuseMissing missing = "error"
	dropMissing   missing = "drop"
	keepMissing   missing = "keep"
	// dropUnkept is what STRUCTURE does: it takes the source as it is, but for the rows that are kept already.
	dropUnkept missing = "drop unkept"
)

// changes is how a source differs from a version of its dataset.
type changes struct {
	// intact are the segments whose rows all stay, with their files as they are now.
	intact []manifest.Segment
	// unread are the files whose rows none of those has: new and replaced ones, and the rest of the segments that lose rows.
	unread []manifest.SourceFile
	// These count files.
	added, replaced, dropped, kept, returned int
}

// compareFiles sets a listing against the files of a version.
func compareFiles(m *manifest.Manifest, listed []manifest.SourceFile, gone missing) (*changes, error) {
	c, unclaimed := new(changes), make(map[string]manifest.SourceFile, len(listed))
	for _, file := range listed {
		unclaimed[file.Path] = file
	}
	for _, segment := range m.Segments {
		if err := c.compareSegment(m, segment, unclaimed, gone); err != nil {
			return nil, err
		}
	}
	for _, file := range listed {
		if _, isNew := unclaimed[file.Path]; isNew {
			c.unread, c.added = append(c.unread, file), c.added+1
		}
	}
	return c, nil
}

// compareSegment claims a segment's files from a listing.
func (c *changes) compareSegment(m *manifest.Manifest, segment manifest.Segment, listed map[string]manifest.SourceFile, gone missing) error {
	var staying []manifest.SourceFile
	// lost is the first file whose rows must leave the segment.
	var lost string
	for _, file := range segment.Files {
		now, found := listed[file.Path]
		delete(listed, file.Path)
		switch {
		case found && now.Size == file.Size && now.ETag == file.ETag:
			if staying = append(staying, now); file.Kept {
				c.returned++
			}
			continue
		case found:
			c.unread, c.replaced = append(c.unread, now), c.replaced+1
		case gone == dropMissing || gone == dropUnkept && !file.Kept || file.Rows() == 0:
			c.dropped++
		case file.Kept:
			staying = append(staying, file)
			continue
		case gone != keepMissing:
			return errs.New(errs.UndefinedFile, "source file %q has gone", file.Path).
				WithHint("Put it back, or add WITH (missing = 'drop') to drop its rows or WITH (missing = 'keep') to keep them.")
		case len(segment.Layouts) == 0:
			return errs.New(errs.WrongState, "source file %q has gone, and dataset %q has no layouts to keep its rows in", file.Path, m.Name.Name).
				WithHint("Put it back and run STRUCTURE DATASET first, or use WITH (missing = 'drop').")
		default:
			file.Kept = true
			staying, c.kept = append(staying, file), c.kept+1
			continue
		}
		// The indexes of a segment with no layouts know its files by their places.
		if file.Rows() > 0 || len(segment.Layouts) == 0 {
			lost = cmp.Or(lost, file.Path)
		}
	}
	switch {
	case lost == "":
		segment.Files = staying
		c.intact = append(c.intact, segment)
	case hasKept(staying):
		return losesKept(staying, fmt.Sprintf("source file %q has changed or gone", lost))
	default:
		c.unread = append(c.unread, staying...)
	}
	return nil
}

func hasKept(files []manifest.SourceFile) bool { return slices.ContainsFunc(files, isKept) }

func isKept(file manifest.SourceFile) bool { return file.Kept }

const saveKept = "To save them first, copy the dataset with CREATE DATASET … AS."

// losesKept refuses to read some files again, of which one has gone. A layout does not tell which of its rows came from which file.
func losesKept(files []manifest.SourceFile, cause string) *errs.Error {
	return errs.New(errs.WrongState, "%s, and rebuilding would lose the kept rows of %q", cause, files[slices.IndexFunc(files, isKept)].Path).
		WithHint("Put the kept files back, or give up all kept rows with REFRESH DATASET … WITH (missing = 'drop'). %s", saveKept)
}

// warnOfKept adds to a hint that would otherwise have the user replace the only copy of some rows.
func warnOfKept(m *manifest.Manifest, err error) error {
	failure := errs.From(err)
	if !strings.Contains(failure.Hint, "CREATE OR REPLACE DATASET") || !hasKept(sourceFiles(m)) {
		return err
	}
	return failure.WithHint("%s That would lose the dataset's kept rows. %s", failure.Hint, saveKept)
}

func (c *changes) isEmpty() bool { return c.added+c.replaced+c.dropped+c.kept+c.returned == 0 }

func (c *changes) String() string {
	var told []string
	for i, count := range []int{c.added, c.replaced, c.dropped, c.kept, c.returned} {
		if count > 0 {
			told = append(told, fmt.Sprint(count, " ", []string{"added", "replaced", "dropped", "gone but kept", "back"}[i]))
		}
	}
	return "source files: " + strings.Join(told, ", ")
}

// Package vacuum frees the stored files that no version needs. It is safe while anything else runs, here or elsewhere:
//
// It removes only keys that spell out a job (job.At), and only once that job is settled: its version is taken, by it or by
// another, or it is fenced. No version to come can then add a file of that job's folder, because a version names only its own
// job's files and those of the version that it follows.
//
// So if a later version names a settled file, so does each version on the way from the job's own to that one. The way crosses
// the listing of a name either at its latest version, which is kept, or at the tombstone of a rename. That leads to the new
// name, which is listed too. If that listing is too early to show the rename, nothing of the dataset is removed.
//
// A job that can still commit follows the latest version, and reads no other. This server's readers pin theirs, and any pin that
// comes after the look at them is of a latest version. Other servers' readers have the time of retention.
//
// Each step leaves a state that any of the above holds for: a fence precedes the removal of its job's files, and a manifest becomes
// a stub only after the files that it alone named have gone. A VACUUM that stops anywhere is finished by the next.
package vacuum

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/weftdb/weft/catalog"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// Server is what a VACUUM needs of the server that it runs on.
type Server struct {
	Store   store.Store
	Catalog *catalog.Catalog
	// Claimed lists the names that its statements are changing.
	Claimed func() []manifest.Name
	// UseUp commits a dataset as it is under the number of a job's version, unless that is taken.
	UseUp  func(context.Context, job.Target) error
	Notice func(string)
}

// ErrNeverUsed says that no dataset has had the name.
var ErrNeverUsed = errors.New("no dataset has had the name")

// vacuum is one run of the statement.
type vacuum struct {
	Server
	// name is nil for the whole store.
	name   *manifest.Name
	retain time.Duration
	now    time.Time

	survey
	activity
	// failure is the first damage that makes the statement fail, once all else is done.
	failure error

	files, bytes                         int64
	retired, retained, deadJobs, foreign int
}

// Run frees what no version that is live, in use or superseded less than retain ago needs. It works on every dataset
// that has or had a name or, if that is nil, on the whole store.
func Run(ctx context.Context, on Server, name *manifest.Name, retain time.Duration) (err error) {
	v := &vacuum{Server: on, name: name, retain: retain}
	if v.now, err = v.Store.Now(ctx); err != nil {
		return err
	}
	// A job is known to be running before it writes, so the look at what runs must follow the listings.
	for _, step := range []func(context.Context) error{v.Catalog.Poll, v.findJobs, v.findVersions, v.findActivity} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(v.chosen)) {
		if err := v.sweep(ctx, v.chosen[id]); err != nil {
			return err
		}
	}
	if err := v.sweepCatalog(ctx); err != nil {
		return err
	}
	v.report()
	return v.failure
}

// isRetained goes by the store's clock, which may count whole seconds. A retention of 0 therefore does not ask it.
func (v *vacuum) isRetained(version catalog.Version) bool {
	return version.Superseded.IsZero() || v.retain > 0 && v.now.Sub(version.Superseded) < v.retain
}

// obstacle is something that cannot be read, and so keeps all of a dataset's files.
type obstacle struct {
	err error
	// passing means that it belongs to a superseded version, and so goes with time.
	passing bool
}

func (v *vacuum) giveUp(o *obstacle) {
	if o.passing {
		v.Notice(fmt.Sprintf("a dataset is left as it is while a version that cannot be read is retained: %v", o.err))
		return
	}
	failure := errs.From(o.err)
	failure.Message = "a dataset could not be vacuumed: " + failure.Message
	if failure.Hint == "" {
		failure.Hint = "STRUCTURE DATASET mends it, and DROP DATASET gives it up."
	}
	v.failure = cmp.Or(v.failure, error(failure))
}

func (v *vacuum) report() {
	var causes []string
	if v.retired > 0 {
		causes = append(causes, english.Plural(v.retired, "old version", ""))
	}
	if v.deadJobs > 0 {
		causes = append(causes, "the leavings of "+english.Plural(v.deadJobs, "job", ""))
	}
	freed := fmt.Sprintf("%s in %s", humanize.Bytes(uint64(v.bytes)), english.Plural(int(v.files), "file", ""))
	switch {
	case len(causes) > 0 && v.files == 0:
		v.Notice(fmt.Sprintf("removed %s, with no files to free", english.WordSeries(causes, "and")))
	case len(causes) > 0:
		v.Notice(fmt.Sprintf("removed %s: freed %s", english.WordSeries(causes, "and"), freed))
	case v.files > 0:
		v.Notice("freed " + freed)
	default:
		v.Notice("there is nothing to free")
	}
	if v.retained > 0 {
		v.Notice(fmt.Sprintf("kept %s, in use or superseded within the time to RETAIN", english.Plural(v.retained, "old version", "")))
	}
	if v.foreign > 0 {
		v.Notice(fmt.Sprintf("kept the files of %s that another server may be running", english.Plural(v.foreign, "job", "")))
	}
}

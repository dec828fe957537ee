package engine

import (
	"math"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/sql"
)

func (x *execution) vacuumDataset(c *sql.VacuumDataset) error {
	retain, err := retention(c.Retain)
	if err != nil {
		return err
	}
	name, err := x.nameToVacuum(c.Name)
	if err != nil {
		return err
	}
	if err := x.engine.datasets.Vacuum(x.ctx, name, retain, x.caller()); err != nil {
		return err
	}
	x.noticeAtOnce("VACUUM DATASET")
	return nil
}

// retention takes a month as 30 days.
func retention(given *sql.Option) (time.Duration, error) {
	if given == nil {
		return datasets.DefaultRetention, nil
	}
	span, err := pgtime.ParseInterval(given.Value, pgtime.AllFields)
	if err != nil {
		return 0, errs.From(err).At(given.Position)
	}
	if pgtime.Sign(span) < 0 {
		return 0, errs.New(errs.InvalidParameter, "the time to RETAIN cannot be negative").
			WithHint("RETAIN '0' keeps no version that is not in use on this server.").At(given.Position)
	}
	days := 30*float64(span.Months) + float64(span.Days)
	return time.Duration(min(days*float64(24*time.Hour)+float64(span.Micros)*float64(time.Microsecond), math.MaxInt64/2)), nil
}

// nameToVacuum returns nil for every dataset. A name that no dataset has now is the first on the search path that one has had.
func (x *execution) nameToVacuum(name manifest.Name) (*manifest.Name, error) {
	switch {
	case name.Name == "":
		return nil, nil
	case name.Schema != "":
		return &name, nil
	}
	var former *manifest.Name
	for _, schema := range x.searchPath() {
		candidate := manifest.Name{Schema: schema, Name: name.Name}
		if m, damage := x.engine.datasets.Get(candidate); m != nil || damage != nil {
			return &candidate, nil
		}
		if former == nil && x.engine.datasets.WasUsed(candidate) {
			former = &candidate
		}
	}
	if former != nil {
		return former, nil
	}
	schema, err := x.currentSchema()
	return &manifest.Name{Schema: schema, Name: name.Name}, err
}

// pinVersion returns a dataset's latest version, whose files VACUUM leaves until the execution is closed.
func (x *execution) pinVersion(name manifest.Name) (*manifest.Manifest, error) {
	if x.pinsFor != nil {
		return x.pinsFor.pinVersion(name)
	}
	if x.shapeOnly {
		return x.engine.datasets.Get(name)
	}
	service := x.engine.datasets
	m, err := service.Pin(name)
	if m != nil {
		x.onClose(func() { service.Unpin(m) })
	}
	return m, err
}

// blameVacuum gives the reason for a failure to read a stored file, if that is of a version which has been superseded.
// Only another server can have removed it.
func (x *execution) blameVacuum(err error) error {
	if !errs.Has(err, errs.UndefinedFile) && !errs.Has(err, errs.IOError) && !errs.Has(err, errs.DataCorrupted) {
		return err
	}
	for name, r := range x.pinned {
		if r == nil || r.dataset == nil || !strings.Contains(err.Error(), job.DataFolder+"/"+r.dataset.ID+"/") {
			continue
		}
		x.catchUp()
		if latest, damage := x.engine.datasets.Get(name); damage == nil && (latest == nil || latest.Version > r.dataset.Version) {
			return errs.New(errs.SnapshotTooOld, "version %d of dataset %q, which the statement was reading, has been superseded and its files are gone", r.dataset.Version, name.Name).
				WithDetail("%v", err).WithHint("Run the statement again. On a store that servers share, give VACUUM DATASET more time to RETAIN than any query takes.")
		}
	}
	return err
}

package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/settings"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
	"github.com/weftdb/weft/sql"
)

// runCommand runs one of Weft's own statements. Handlers take a copy, in which they fill in the schema.
func (x *execution) runCommand(command sql.Command) (pgwire.Result, error) {
	result := &ready{fields: commandFields(command)}
	var run func() error
	switch c := command.(type) {
	case *sql.CreateDataset:
		result.tag, run = "CREATE DATASET", func() error { return x.createDataset(*c) }
	case *sql.StructureDataset:
		result.tag, run = "STRUCTURE DATASET", func() error { return x.structureDataset(*c, result) }
	case *sql.RefreshDataset:
		result.tag, run = "REFRESH DATASET", func() error { return x.refreshDataset(*c, result) }
	case *sql.ExplainStructure:
		return x.explainStructure(*c)
	case *sql.DropDataset:
		result.tag, run = "DROP DATASET", func() error { return x.dropDataset(*c) }
	case *sql.VacuumDataset:
		result.tag, run = "VACUUM DATASET", func() error { return x.vacuumDataset(c) }
	case *sql.CancelJob:
		result.tag, run = "CANCEL JOB", func() error { return x.cancelJob(c.ID) }
	}
	if err := x.checkWritable(result.tag); err != nil {
		return nil, err
	}
	return result, run()
}

func (x *execution) cancelJob(id string) error {
	err := x.engine.datasets.CancelJob(x.ctx, id)
	if err == nil {
		x.noticeAtOnce("CANCEL JOB")
	}
	return err
}

func commandFields(command sql.Command) []pgwire.Field {
	if _, ok := command.(*sql.ExplainStructure); ok {
		return textFields(planColumn)
	}
	if structure, ok := command.(*sql.StructureDataset); ok && !datasets.Waits(structure.Options) {
		return jobFields()
	}
	if refresh, ok := command.(*sql.RefreshDataset); ok && !datasets.Waits(refresh.Options) {
		return jobFields()
	}
	return nil
}

func jobFields() []pgwire.Field { return []pgwire.Field{{Name: "id", Type: types.Of(types.BigInt)}} }

func (x *execution) caller() datasets.Caller {
	caller := datasets.Caller{Statement: x.statement.Text, Owner: x.userID, Zone: x.settings.Zone, Notice: x.notice, Progress: x.onProgress, Lower: x.lowerKey}
	if caller.Progress == nil {
		caller.Progress = progressNotices(x.notice, time.Now)
	}
	return caller
}

const progressInterval, longestSilence = 2 * time.Second, 10 * time.Minute

// progressNotices reports each new phase, and within a phase at most once in progressInterval. While there is nothing new to say,
// each wait is twice the last, up to longestSilence.
func progressNotices(notice func(string), now func() time.Time) func(phase string, fraction float64) {
	var lastPhase, lastMessage string
	var lastAt time.Time
	var silence time.Duration
	return func(phase string, fraction float64) {
		at, message, wait := now(), fmt.Sprintf("%s: %d%%", phase, int(100*fraction)), progressInterval
		if message == lastMessage {
			wait = min(2*silence, longestSilence)
		}
		if phase != lastPhase || at.Sub(lastAt) >= wait {
			lastPhase, lastMessage, lastAt, silence = phase, message, at, wait
			notice(message)
		}
	}
}

// placeDataset is place for a dataset, which may take the name of another dataset but of nothing else.
func (x *execution) placeDataset(name manifest.Name) (manifest.Name, *relation, error) {
	if name.Schema == tempSchema {
		return name, nil, errs.New(errs.FeatureNotSupported, "a dataset cannot be temporary").WithHint("Name another schema.")
	}
	name, existing, err := x.place(name, false)
	if existing != nil && existing.kind != kindDataset {
		err = alreadyExists(existing)
	}
	return name, existing, err
}

func (x *execution) createDataset(c sql.CreateDataset) (err error) {
	var existing *relation
	c.Name, existing, err = x.placeDataset(c.Name)
	if existing != nil && existing.kind != kindDataset && c.IfNotExists {
		x.noticeExists(existing)
		return nil
	}
	if err != nil {
		return err
	}
	return x.makeDataset("CREATE DATASET", c.Name, c.Query, func(caller datasets.Caller) error {
		return x.engine.datasets.Create(x.ctx, &c, caller)
	})
}

// resolveStructure fills in what a STRUCTURE leaves to the session.
func (x *execution) resolveStructure(c *sql.StructureDataset) (err error) {
	if c.Location != "" || c.Query != nil {
		c.Name, _, err = x.placeDataset(c.Name)
	} else {
		c.Name, err = x.datasetNamed(c.Name)
	}
	c.Options = x.withZoneNamed(c.Options)
	return err
}

func (x *execution) explainStructure(c sql.ExplainStructure) (pgwire.Result, error) {
	if err := x.resolveStructure(&c.StructureDataset); err != nil {
		return nil, err
	}
	lines, err := x.engine.datasets.ExplainStructure(x.ctx, &c, x.caller())
	return planOf(lines), err
}

func (x *execution) structureDataset(c sql.StructureDataset, result *ready) error {
	if err := x.resolveStructure(&c); err != nil {
		return err
	}
	return x.makeDataset(result.tag, c.Name, c.Query, func(caller datasets.Caller) error {
		id, err := x.engine.datasets.Structure(x.ctx, &c, caller)
		if result.fields != nil {
			result.rows = [][]any{{id}}
		}
		return err
	})
}

func (x *execution) refreshDataset(c sql.RefreshDataset, result *ready) (err error) {
	if c.Name, err = x.datasetNamed(c.Name); err != nil {
		return err
	}
	return x.makeDataset(result.tag, c.Name, nil, func(caller datasets.Caller) error {
		id, err := x.engine.datasets.Refresh(x.ctx, &c, caller)
		if result.fields != nil {
			result.rows = [][]any{{id}}
		}
		return err
	})
}

// makeDataset runs a statement that creates or replaces a dataset, from a query if it has one.
func (x *execution) makeDataset(verb string, name manifest.Name, query *sql.Query, run func(datasets.Caller) error) (err error) {
	caller := x.caller()
	if query != nil {
		if caller.Export, err = x.newExport(query.Tree); err != nil {
			return err
		}
	}
	before, _ := x.engine.datasets.Get(name)
	if err := run(caller); err != nil {
		return err
	}
	x.tookEffect(datasetChange{verb: verb, name: name})
	if after, _ := x.engine.datasets.Get(name); before != nil && after != nil {
		return x.warnOfChangedColumns(before, after)
	}
	return nil
}

// withZoneNamed lets time_zone be spelled in any way that SET TimeZone takes. A bad one is left to be refused.
func (x *execution) withZoneNamed(options []sql.Option) []sql.Option {
	options = slices.Clone(options)
	for i, option := range options {
		if option.Name != "time_zone" {
			continue
		}
		if name, ok := settings.ZoneName(x.forSettings(), option.Value); ok {
			options[i].Value = name
		}
	}
	return options
}

func (x *execution) datasetNamed(name manifest.Name) (manifest.Name, error) {
	r, err := x.needDataset(name)
	if err != nil {
		return name, err
	}
	return r.name, nil
}

func (x *execution) dropDataset(d sql.DropDataset) error {
	r, err := x.needDataset(d.Name)
	if d.IfExists && errs.Has(err, errs.UndefinedTable) {
		x.notice(fmt.Sprintf("dataset %q does not exist, skipping", written(d.Name)))
		return nil
	}
	if err != nil {
		return err
	}
	return x.dropRelations("DROP DATASET", d.Cascade, r)
}

package engine

import (
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/datasets"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// systemView shows some of Weft's state as rows.
type systemView struct {
	columns []types.Column
	rows    func(*Session) [][]any
}

// column is a system view's column, and how to get its value from a T.
type column[T any] struct {
	name  string
	id    types.ID
	value func(T) any
}

func viewOf[T any](list func(*Session) []T, columns []column[T]) *systemView {
	v := &systemView{}
	for _, c := range columns {
		v.columns = append(v.columns, types.Column{Name: c.name, Type: types.Of(c.id)})
	}
	v.rows = func(s *Session) (rows [][]any) {
		for _, item := range list(s) {
			row := make([]any, len(columns))
			for i, c := range columns {
				row[i] = c.value(item)
			}
			rows = append(rows, row)
		}
		return rows
	}
	return v
}

var systemViews = map[string]*systemView{
	"weft_datasets":   viewOf(func(s *Session) []*manifest.Manifest { return s.engine.datasets.List() }, datasetColumns),
	"weft_jobs":       viewOf((*Session).visibleJobs, jobColumns),
	"weft_executors":  viewOf(func(s *Session) []datasets.Executor { return s.engine.datasets.Executors() }, executorColumns),
	"weft_queries":    viewOf((*Session).visibleReads, readColumns),
	"weft_last_query": viewOf(func(s *Session) []loggedRead { return s.lastReads }, readColumns),
}

// visibleJobs hides what others wrote, in the words that PostgreSQL uses for that.
func (s *Session) visibleJobs() []datasets.Job {
	const hidden = "<insufficient privilege>"
	jobs := slices.Clone(s.engine.datasets.Jobs())
	for i := range jobs {
		if job := &jobs[i]; !s.maySeeWorkOf(job.Owner) {
			if job.Statement = hidden; job.Error != "" {
				job.Error = hidden
			}
		}
	}
	return jobs
}

func (s *Session) visibleReads() []loggedRead {
	return slices.DeleteFunc(s.engine.reads.list(), func(r loggedRead) bool { return !s.maySeeWorkOf(r.userID) })
}

var datasetColumns = []column[*manifest.Manifest]{
	{"schema_name", types.Varchar, func(m *manifest.Manifest) any { return m.Name.Schema }},
	{"name", types.Varchar, func(m *manifest.Manifest) any { return m.Name.Name }},
	{"source", types.Varchar, func(m *manifest.Manifest) any { return m.Source.Location }},
	{"format", types.Varchar, func(m *manifest.Manifest) any { return m.Source.Format }},
	{"version", types.BigInt, func(m *manifest.Manifest) any { return m.Version }},
	{"row_count", types.BigInt, func(m *manifest.Manifest) any { return m.Rows() }},
	{"source_bytes", types.BigInt, func(m *manifest.Manifest) any { return m.SourceBytes() }},
	{"stored_bytes", types.BigInt, func(m *manifest.Manifest) any { return m.StoredBytes() }},
	{"definition", types.Varchar, func(m *manifest.Manifest) any { return datasets.Definition(m) }},
	{"updated_at", types.TimestampTZ, func(m *manifest.Manifest) any { return instant(m.UpdatedAt) }},
}

var jobColumns = []column[datasets.Job]{
	{"id", types.BigInt, func(j datasets.Job) any { return j.ID }},
	{"dataset", types.Varchar, func(j datasets.Job) any { return shownName(j.Dataset) }},
	{"statement", types.Varchar, func(j datasets.Job) any { return j.Statement }},
	{"state", types.Varchar, func(j datasets.Job) any { return j.State }},
	{"phase", types.Varchar, func(j datasets.Job) any { return nullIfEmpty(j.Phase) }},
	{"tasks_done", types.Integer, func(j datasets.Job) any { return int64(j.TasksDone) }},
	{"tasks_total", types.Integer, func(j datasets.Job) any { return int64(j.TasksTotal) }},
	{"started_at", types.TimestampTZ, func(j datasets.Job) any { return instant(j.StartedAt) }},
	{"finished_at", types.TimestampTZ, func(j datasets.Job) any { return instant(j.FinishedAt) }},
	{"error", types.Varchar, func(j datasets.Job) any { return nullIfEmpty(j.Error) }},
}

// An executor is a child of this process, and has no GPU.
var executorColumns = []column[datasets.Executor]{
	{"name", types.Varchar, func(e datasets.Executor) any { return e.Name }},
	{"remote", types.Boolean, func(datasets.Executor) any { return false }},
	{"threads", types.Integer, func(e datasets.Executor) any { return int64(e.Threads) }},
	{"memory_bytes", types.BigInt, func(e datasets.Executor) any { return e.MemoryBytes }},
	{"gpus", types.Integer, func(datasets.Executor) any { return int64(0) }},
	{"tasks_running", types.Integer, func(e datasets.Executor) any { return int64(e.TasksRunning) }},
	{"seen_at", types.TimestampTZ, func(e datasets.Executor) any { return instant(e.SeenAt) }},
}

var readColumns = []column[loggedRead]{
	{"started_at", types.TimestampTZ, func(r loggedRead) any { return instant(r.startedAt) }},
	{"user_name", types.Varchar, func(r loggedRead) any { return r.user }},
	{"query", types.Varchar, func(r loggedRead) any { return r.query }},
	{"duration", types.Interval, func(r loggedRead) any { return types.Span{Micros: r.duration.Microseconds()} }},
	{"dataset", types.Varchar, func(r loggedRead) any { return shownName(r.Dataset) }},
	{"layout", types.Varchar, func(r loggedRead) any { return nullIfEmpty(r.Layout) }},
	{"cells_total", types.BigInt, func(r loggedRead) any { return r.CellsTotal }},
	{"cells_summarized", types.BigInt, func(r loggedRead) any { return r.CellsSummarized }},
	{"cells_scanned", types.BigInt, func(r loggedRead) any { return r.CellsScanned }},
	{"rows_scanned", types.BigInt, func(r loggedRead) any { return r.RowsScanned }},
	{"bytes_read", types.BigInt, func(r loggedRead) any { return r.BytesRead }},
	{"requests", types.BigInt, func(r loggedRead) any { return r.Requests }},
}

// shownName leaves out the default schema, so that it equals weft_datasets.name there.
func shownName(name manifest.Name) string {
	if name.Schema == defaultSchema {
		return name.Name
	}
	return name.String()
}

func instant(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMicro()
}

func nullIfEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// readSystemView returns a query of the view's rows as they are now.
func (x *execution) readSystemView(v *systemView, alias *pg.Alias) *pg.Node {
	var rows [][]any
	if !x.shapeOnly {
		rows = v.rows(x.Session)
	}
	return x.readRows(v.columns, rows, alias)
}

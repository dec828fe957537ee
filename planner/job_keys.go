package planner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/hilbert"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/stability"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

const mostPartitionings, mostEntries = 3, 16

// Lower gives DuckDB's meaning, in place, to an expression of some columns. If nil, it has that meaning already.
type Lower func(expr *pg.Node, columns []types.Column) error

// Define checks the keys of PARTITION BY against a dataset's columns.
func Define(ctx context.Context, conn *duck.Conn, lower Lower, columns []types.Column, keys []sql.Key, zone *time.Location) (*manifest.Structure, error) {
	if len(keys) > mostPartitionings {
		return nil, errs.New(errs.LimitExceeded, "PARTITION BY has %d partitionings, and a dataset may have at most %d", len(keys), mostPartitionings).
			WithHint("Put keys that are queried together in parentheses, as in (lat, lon): they count as one.").At(keys[mostPartitionings].Position)
	}
	if _, err := parquet.NewSchema(columns); err != nil {
		return nil, err
	}
	d := &definer{conn: conn, lower: lower, columns: columns, structure: &manifest.Structure{}, clause: "PARTITION BY"}
	d.list = &d.structure.Partitionings
	for _, key := range keys {
		if err := d.addPartitioning(ctx, key); err != nil {
			return nil, err
		}
	}
	d.finish(zone)
	return d.structure, nil
}

// DefineSlices adds the entries of SUMMARIZE BY, and the options of slices, to a structure.
// The grain may be empty, and calendarZone nil for the connection's zone.
func DefineSlices(ctx context.Context, conn *duck.Conn, lower Lower, columns []types.Column, s *manifest.Structure, entries []sql.Key, grain string, zone, calendarZone *time.Location) error {
	if len(entries) > mostEntries {
		return errs.New(errs.LimitExceeded, "SUMMARIZE BY has %d entries, and a dataset may have at most %d", len(entries), mostEntries).
			WithHint("Keep those that dashboards group by most.").At(entries[mostEntries].Position)
	}
	d := &definer{conn: conn, lower: lower, columns: columns, structure: s, clause: "SUMMARIZE BY", list: &s.Entries}
	for _, entry := range entries {
		if err := d.addPartitioning(ctx, entry); err != nil {
			return err
		}
	}
	d.finish(zone)
	if s.TimeField == nil && (grain != "" || calendarZone != nil) {
		return errs.New(errs.InvalidParameter, "time_grain and time_zone need a date or timestamp in PARTITION BY").WithHint("Add one, or leave these options out.")
	}
	if s.TimeGrain = grain; calendarZone != nil && s.CalendarZone != "" {
		s.CalendarZone = calendarZone.String()
	}
	return nil
}

func (d *definer) finish(zone *time.Location) {
	s := d.structure
	if d.usesZone {
		s.TimeZone = zone.String()
	}
	if d.timeField != nil && s.TimeField == nil {
		if s.TimeField = d.timeField; (&manifest.Manifest{Columns: d.columns, Structure: s}).Fields()[*s.TimeField].Type.IsZoned() {
			s.CalendarZone = zone.String()
		}
	}
}

// noteTime picks the field that slices split by: that of the first partitioning that is a time, or is computed from one.
func (d *definer) noteTime(field int, t types.Type, used []int) {
	switch {
	case d.timeField != nil || d.list != &d.structure.Partitionings:
	case len(used) == 1 && d.columns[used[0]].Type.IsCalendar():
		d.timeField = &used[0]
	case t.IsCalendar():
		d.timeField = &field
	}
}

type definer struct {
	conn      *duck.Conn
	lower     Lower
	columns   []types.Column
	structure *manifest.Structure
	// list is what the clause adds to.
	clause    string
	list      *[]manifest.Partitioning
	usesZone  bool
	timeField *int
}

func (d *definer) addPartitioning(ctx context.Context, key sql.Key) error {
	if len(key.Exprs) > hilbert.MaxAxes {
		return errs.New(errs.LimitExceeded, "parentheses in %s may join at most %d keys, and these have %d", d.clause, hilbert.MaxAxes, len(key.Exprs)).
			WithHint("Keep the two or three that queries filter on most.").At(key.Position)
	}
	var p manifest.Partitioning
	var names, texts []string
	for _, expr := range key.Exprs {
		field, text, err := d.addKey(ctx, key, expr)
		if err != nil {
			return err
		}
		if slices.Contains(p.Fields, field) {
			return d.repeatedKey(text, sql.Position(key, expr))
		}
		name := text
		if field < len(d.columns) {
			name = d.columns[field].Name
		}
		p.Fields, names, texts = append(p.Fields, field), append(names, name), append(texts, text)
	}
	p.Name, p.Text = strings.Join(names, "+"), strings.Join(texts, ", ")
	if len(texts) > 1 {
		p.Text = "(" + p.Text + ")"
	}
	for _, other := range *d.list {
		if slices.Equal(slices.Sorted(slices.Values(other.Fields)), slices.Sorted(slices.Values(p.Fields))) {
			return d.repeatedKey(p.Text, key.Position)
		}
	}
	if key.Alias != "" {
		alias, err := sql.ToPostgres(pgtree.Column(key.Alias))
		if err != nil {
			return err
		}
		p.Name, p.Text = key.Alias, p.Text+" AS "+alias
	}
	if slices.ContainsFunc(*d.list, func(other manifest.Partitioning) bool { return other.Name == p.Name }) {
		return errs.New(errs.DuplicateObject, "two keys of %s are named %q", d.clause, p.Name).WithHint("Give one another name with AS.").At(key.Position)
	}
	*d.list = append(*d.list, p)
	return nil
}

func (d *definer) repeatedKey(text string, position int) error {
	return errs.New(errs.DuplicateColumn, "key %s appears twice in %s", text, d.clause).WithHint("Remove one of them.").At(position)
}

// addKey returns the field that holds a key, and the key's text.
func (d *definer) addKey(ctx context.Context, key sql.Key, written *pg.Node) (field int, text string, err error) {
	position := sql.Position(key, written)
	expr, used, unknown := resolveColumns(written, d.columns, "")
	if unknown != nil {
		return 0, "", unknownColumn(unknown, d.columns).At(sql.Position(key, unknown))
	}
	if text, err = sql.ToPostgres(expr); err != nil {
		return 0, "", err
	}
	if expr.GetAConst() != nil || refersByPosition(expr) {
		return 0, "", errs.New(errs.InvalidDefinition, "key %s names no column", text).
			WithHint("Write a column's name bare or in double quotes. Single quotes make a text, and a number is not a column's position.").At(position)
	}
	derived := manifest.Derived{Text: text}
	if d.lower != nil && !pgtree.Contains[*pg.Node_SubLink](expr) {
		if err := d.lower(expr, d.columns); err != nil {
			return 0, "", errs.From(fmt.Errorf("key %s: %w", text, err)).At(position)
		}
	}
	if derived.SQL, err = sql.ToDuck(expr); err != nil {
		return 0, "", err
	}
	level, cause, err := stability.Of(ctx, d.conn, expr)
	if err != nil {
		return 0, "", err
	}
	// A subquery is refused unseen, since binding it could open files.
	if !pgtree.Contains[*pg.Node_SubLink](expr) {
		described, err := d.conn.Describe(ctx, fmt.Sprintf("SELECT %s FROM (%s)", derived.SQL, types.ShapeSQL(d.columns)))
		if err != nil {
			return 0, "", errs.From(fmt.Errorf("key %s: %w", text, err)).At(position)
		}
		derived.Type = described.Columns[0].Type
	}
	if level != stability.Immutable {
		return 0, "", errs.New(errs.InvalidDefinition, "key %s is not deterministic: its value must follow from the row alone", text).
			WithHint("A key cannot use a volatile function such as random(), now(), an aggregate or a subquery.").At(max(position, sql.Position(key, cause)))
	}
	if derived.Type.ID == types.Enum {
		derived.Type = types.Of(types.Varchar)
	}
	if derived.Type.ID == types.Numeric {
		return 0, "", errs.New(errs.DatatypeMismatch, "key %s is a numeric of no fixed scale, which cannot be cut into bins", text).
			WithHint("Cast it to double precision or numeric(p, s).").At(position)
	}
	// A column that holds only NULLs may have no type.
	if !ordinal.Ordered(derived.Type) && derived.Type.ID != types.Null {
		return 0, "", errs.New(errs.DatatypeMismatch, "key %s has type %s, which cannot be cut into bins", text, derived.Type).
			WithHint("A key is a number, time, text, UUID or boolean: take a part of the value, or cast it.").At(position)
	}
	d.usesZone = d.usesZone || derived.Type.IsZoned()
	if ref := expr.GetColumnRef(); ref != nil && len(ref.Fields) == 1 {
		d.noteTime(used[0], derived.Type, used)
		return used[0], text, nil
	}
	d.usesZone = true
	index := slices.IndexFunc(d.structure.Derived, func(other manifest.Derived) bool { return other.SQL == derived.SQL })
	if index < 0 {
		index, d.structure.Derived = len(d.structure.Derived), append(d.structure.Derived, derived)
	}
	d.noteTime(len(d.columns)+index, derived.Type, used)
	return len(d.columns) + index, text, nil
}

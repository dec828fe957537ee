package datasets

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/planner"
	"github.com/weftdb/weft/sql"
)

// carryStructure is a version's structure for columns that have been added to or widened.
func carryStructure(ctx context.Context, conn *duck.Conn, m *manifest.Manifest, columns []types.Column, caller Caller) (*manifest.Structure, error) {
	if m.Structure == nil {
		return nil, nil
	}
	for field, c := range m.Columns {
		inKey := func(key manifest.Partitioning) bool { return slices.Contains(key.Fields, field) }
		if !c.Type.Equal(columns[field].Type) &&
			(len(m.Structure.Derived) > 0 || slices.ContainsFunc(slices.Concat(m.Structure.Partitionings, m.Structure.Entries), inKey)) {
			structure, err := defineAgain(ctx, conn, m.Structure, columns, caller)
			if err != nil {
				failure := errs.From(fmt.Errorf("the keys of dataset %q do not suit the new types of its columns: %w", m.Name.Name, err))
				return nil, failure.WithHint("Run STRUCTURE DATASET with other keys, or with the option types.").At(0)
			}
			return structure, nil
		}
	}
	return shifted(m, len(columns)), nil
}

// shifted is a version's structure among so many columns. Derived keys are numbered after those.
func shifted(m *manifest.Manifest, columns int) *manifest.Structure {
	move := func(field int) int {
		if field >= len(m.Columns) {
			return field + columns - len(m.Columns)
		}
		return field
	}
	moveAll := func(keys []manifest.Partitioning) []manifest.Partitioning {
		keys = slices.Clone(keys)
		for k := range keys {
			keys[k].Fields = slices.Clone(keys[k].Fields)
			for i, field := range keys[k].Fields {
				keys[k].Fields[i] = move(field)
			}
		}
		return keys
	}
	s := *m.Structure
	if s.Partitionings, s.Entries = moveAll(s.Partitionings), moveAll(s.Entries); s.TimeField != nil {
		s.TimeField = new(move(*s.TimeField))
	}
	return &s
}

// carrySegment returns a segment of one version as it stands in the next, if it need not be written again.
func carrySegment(segment manifest.Segment, before, after *manifest.Manifest) (carried manifest.Segment, stays bool) {
	carried, stays = planner.Carry(segment, before, after)
	return carried, stays && (len(segment.Layouts) == 0 || sameKeys(before, after))
}

// sameKeys reports whether two versions split their rows by the same fields, in the same calendar.
func sameKeys(before, after *manifest.Manifest) bool {
	a, b := shifted(before, len(after.Columns)), after.Structure
	return reflect.DeepEqual([]any{a.Partitionings, a.Entries, a.TimeField}, []any{b.Partitionings, b.Entries, b.TimeField}) &&
		a.TimeZone == b.TimeZone && a.CalendarZone == b.CalendarZone
}

// defineAgain binds a structure's keys, as they were written, to other columns.
func defineAgain(ctx context.Context, conn *duck.Conn, old *manifest.Structure, columns []types.Column, caller Caller) (*manifest.Structure, error) {
	text := "STRUCTURE DATASET d PARTITION BY " + spellKeys(old.Partitionings)
	if len(old.Entries) > 0 {
		text += " SUMMARIZE BY " + spellKeys(old.Entries)
	}
	parsed, err := sql.Parse(text)
	if err != nil {
		return nil, err
	}
	statement := parsed[0].Command.(*sql.StructureDataset)
	zone, calendarZone := cmp.Or(caller.Zone, time.UTC), (*time.Location)(nil)
	if old.TimeZone != "" {
		zone, err = time.LoadLocation(old.TimeZone)
	}
	if old.CalendarZone != "" && err == nil {
		calendarZone, err = time.LoadLocation(old.CalendarZone)
	}
	if err != nil {
		return nil, err
	}
	s, err := planner.Define(ctx, conn, caller.Lower, columns, statement.PartitionBy, zone)
	if err != nil {
		return nil, err
	}
	s.PartitionBytes, s.CellRows, s.Plugins = old.PartitionBytes, old.CellRows, old.Plugins
	return s, planner.DefineSlices(ctx, conn, caller.Lower, columns, s, statement.SummarizeBy, old.TimeGrain, zone, calendarZone)
}

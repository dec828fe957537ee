package planner

import (
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/slicing"
	"github.com/weftdb/weft/internal/summary"
)

// usualBranch sees through a guard, which gives DuckDB the usual values of a function and Go the rest.
// The two are one function, so it rises, or stays the same within a unit, just as DuckDB's does.
func usualBranch(n *pg.Node) *pg.Node {
	if c := n.GetCaseExpr(); len(c.GetArgs()) == 1 && strings.HasPrefix(pgtree.FuncName(c.Args[0].GetCaseWhen().Result.GetFuncCall()), "weft_unusual_") {
		return c.Defresult
	}
	return n
}

// timeStep is a function that rises with one argument, between changes of the clocks, if the others are constants.
type timeStep struct {
	args, subject int
	gives         family
	// zone is the place, from 1, of an argument that names a zone of its own.
	zone int
	// moves is set if the second argument is an interval to add or take away.
	moves bool
}

var timeSteps = map[string]timeStep{
	"weft_plus_timestamptz_interval":                 {args: 3, gives: instantFamily, moves: true},
	"weft_minus_timestamptz_interval":                {args: 3, gives: instantFamily, moves: true},
	"weft_date_trunc_text_timestamp":                 {args: 2, subject: 1, gives: timestampFamily},
	"weft_date_trunc_text_timestamptz":               {args: 3, subject: 1, gives: instantFamily},
	"weft_date_trunc_text_timestamptz_text":          {args: 3, subject: 1, gives: instantFamily, zone: 3},
	"weft_date_bin_interval_timestamp_timestamp":     {args: 3, subject: 1, gives: timestampFamily},
	"weft_date_bin_interval_timestamptz_timestamptz": {args: 3, subject: 1, gives: instantFamily},
	"weft_timezone_text_timestamptz":                 {args: 2, subject: 1, gives: timestampFamily, zone: 1},
	"weft_timezone_text_timestamp":                   {args: 2, subject: 1, gives: instantFamily, zone: 1},
}

// timeStepOf returns no call for anything else.
func timeStepOf(n *pg.Node) (timeStep, *pg.FuncCall) {
	call := n.GetFuncCall()
	if step, known := timeSteps[pgtree.FuncName(call)]; known && len(call.Args) == step.args {
		return step, call
	}
	return timeStep{}, nil
}

// zoneIn is nil unless the step names a zone that is known.
func (s timeStep) zoneIn(call *pg.FuncCall) *time.Location {
	if s.zone == 0 {
		return nil
	}
	zone, _ := pgtime.Zone(textLiteral(call.Args[s.zone-1]))
	return zone
}

// inUTC returns the x of x AT TIME ZONE 'UTC', or nil.
func inUTC(n *pg.Node) *pg.Node {
	if call := n.GetFuncCall(); pgtree.FuncName(call) == "timezone" && len(call.Args) == 2 && textLiteral(call.Args[0]) == "UTC" {
		return call.Args[1]
	}
	return nil
}

// monotonicTime knows the forms that PostgreSQL's functions of time take. It returns nil for any other expression.
func (d *Dataset) monotonicTime(expr *pg.Node) *monotone {
	if usual := usualBranch(expr); usual != expr {
		return d.monotonic(usual)
	}
	if subject := inUTC(expr); subject != nil {
		switch m := d.monotonic(subject); {
		case m == nil:
		case m.family == instantFamily:
			return &monotone{m.field, timestampFamily}
		case m.family == timestampFamily && d.fields[m.field].Type.IsCalendar():
			return &monotone{m.field, instantFamily}
		}
		return nil
	}
	if call := expr.GetFuncCall(); pgtree.FuncName(call) == "time_bucket" && len(call.Args) == 3 {
		// Only days are counted on a zone's calendar.
		stride, origin := strings.ToLower(textLiteral(call.Args[0].GetTypeCast().GetArg())), call.Args[2].GetTypeCast()
		if mostSeconds(call.Args[0]) <= 0 || len(call.Args[0].GetTypeCast().GetTypeName().GetTypmods()) > 0 ||
			stride == "" || strings.Contains(stride, "day") || strings.Contains(stride, "week") || !isBareString(origin.GetArg()) {
			return nil
		}
		to := castFamilies[pgtree.LastName(origin.TypeName.Names)]
		if m := d.monotonic(call.Args[1]); m != nil && m.family == to && to.isCalendar() {
			return m
		}
		return nil
	}
	step, call := timeStepOf(expr)
	if call == nil || step.moves && mostSeconds(call.Args[1]) < 0 || step.zone > 0 && step.zoneIn(call) == nil ||
		slices.ContainsFunc(slices.Delete(slices.Clone(call.Args), step.subject, step.subject+1), pgtree.Contains[*pg.Node_ColumnRef]) {
		return nil
	}
	m := d.monotonic(call.Args[step.subject])
	if m == nil || !m.family.isCalendar() || step.zone > 0 && !d.fields[m.field].Type.IsCalendar() {
		return nil
	}
	return &monotone{m.field, step.gives}
}

// clocks are the zones whose changes may break the order of some expressions of one field.
type clocks struct {
	zones []*time.Location
	// reach is how many seconds the expressions may move a time by.
	reach int64
}

// conversionReach covers any offset, and a truncation to less than a day. One to a day or more
// moves a time further, but leaves values too far apart for a change of the clocks to reorder.
const conversionReach = 2 * secondsPerDay

func (c *clocks) watch(d *Dataset, field int, expr *pg.Node) {
	t := d.fields[field].Type
	if !t.IsCalendar() {
		return
	}
	add := func(zone *time.Location) {
		if !pgtime.IsFixed(zone) && !slices.Contains(c.zones, zone) {
			c.zones = append(c.zones, zone)
		}
	}
	instants, reach := t.IsZoned(), int64(0)
	pgtree.Walk(expr, func(n *pg.Node) bool {
		step, call := timeStepOf(n)
		if zone := step.zoneIn(call); zone != nil {
			add(zone)
			// A field that is read as an instant is moved no further than it stands.
			if subject := call.Args[step.subject]; step.gives != timestampFamily || d.fieldOf(subject) < 0 && d.fieldOf(inUTC(subject)) < 0 {
				reach += conversionReach
			}
		}
		instants = instants || step.zone > 0 || inUTC(n) != nil
		return true
	})
	if instants {
		add(d.Zone)
	}
	if len(c.zones) > 0 {
		c.reach = max(c.reach, reach+reachOf(expr))
	}
}

// steadyOver reports whether none of the clocks change within reach of a node's finite values.
func (c *clocks) steadyOver(calendar slicing.Calendar, s *summary.Stats) bool {
	return !slices.ContainsFunc(c.zones, func(zone *time.Location) bool {
		_, change := time.Unix(calendar.Seconds(s.Min.N)-c.reach, 0).In(zone).ZoneBounds()
		return !change.IsZero() && change.Unix() <= calendar.Seconds(s.Max.N)+c.reach
	})
}

package planner

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/keyindex"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

// keySet has, for some fields, the combinations of values that the other side of a join may match.
type keySet struct {
	fields []int
	// values has a list for each field. None is NULL.
	values [][]ordinal.Value
}

func (s *keySet) len() int { return len(s.values[0]) }

// keyValueOf is the ordinal of a value that a key is compared with. It is the same for all that SQL holds equal.
func keyValueOf(t types.Type, value any) ordinal.Value {
	const day = secondsPerDay * 1e6
	if s, isInterval := value.(types.Span); isInterval {
		days := 30*int64(s.Months) + int64(s.Days) + ordinal.FloorDivide(s.Micros, day)
		months := min(max(ordinal.FloorDivide(days, 30), math.MinInt32), math.MaxInt32)
		value = types.Span{Months: int32(months), Days: int32(days - 30*months), Micros: s.Micros - day*ordinal.FloorDivide(s.Micros, day)}
	}
	return ordinal.Canonical(t, ordinal.Encode(t, value))
}

// keySubject is one side of an equality that an index can serve: a column, under casts that change no value.
type keySubject struct {
	field int
	// asDouble is set if it is compared as a double, which does merge long numbers.
	asDouble bool
}

// keySubjectOf returns nil unless an expression is a column that some index has.
func (d *Dataset) keySubjectOf(expr *pg.Node) *keySubject {
	if call := expr.GetFuncCall(); pgtree.FuncName(call) == "weft_trim_scale" {
		expr = call.Args[0]
	}
	cast := expr.GetTypeCast()
	if cast != nil {
		expr = cast.Arg
	}
	field := d.fieldOf(expr)
	if field < 0 || !keyindex.Sortable(d.fields[field].Type) || !d.isIndexed(field) {
		return nil
	}
	if cast == nil {
		return &keySubject{field: field}
	}
	t, to := d.fields[field].Type, castName(cast.TypeName)
	keepsText := t.ID == types.Varchar && castFamilies[to] == textFamily && len(cast.TypeName.Typmods) == 0
	if len(cast.TypeName.ArrayBounds) == 0 && (keepsText || to == "weft_numeric" && t.IsExact() || widens(t, cast.TypeName)) {
		return &keySubject{field, isDoubleName(to)}
	}
	return nil
}

// conversion is SQL that gives, for a key of some type, the one value of the subject's column that can equal it. It may give
// a value where none does, but NULL only then. Doubt is a condition on the key under which there may be several.
func (d *Dataset) conversion(s *keySubject, key string, of types.Type) (value, doubt string) {
	t, asDouble := d.fields[s.field].Type, s.asDouble || of.ID == types.Double
	switch isNumber := of.IsNumber() || of.ID == types.Numeric; {
	case t.IsExact() && of.ID == types.Numeric && !asDouble:
		key = "CAST(" + key + " AS VARCHAR)"
	case t.IsNumber() && isNumber && asDouble:
		if key = "CAST(" + key + " AS DOUBLE)"; t.IsExact() {
			doubt = fmt.Sprintf("isfinite(%s) AND abs(%[1]s) >= 1e%d", key, exactDoubleDigits-t.Scale)
		}
	case !d.lossless(&constantList{subject: t, typ: of}):
		return "", ""
	}
	return fmt.Sprintf("TRY_CAST(%s AS %s)", key, t), doubt
}

// keysOf converts the side's keys for the equalities that an index can serve. It returns conjuncts for them, and the other equalities.
func (in *input) keysOf(ctx context.Context, pairs []equality, side *smallSide) (conjuncts []conjunct, others []equality, err error) {
	set := &keySet{}
	var served []equality
	var selected, doubts []string
	// places has each key's column in the side's rows, if all are there as they are wanted.
	var places []int
	for _, pair := range pairs {
		subject, value, doubt := in.keySubjectOf(pair.subject), "", ""
		if subject != nil && !slices.Contains(set.fields, subject.field) {
			key, t, place, err := in.keyIn(ctx, side, pair.key)
			if err != nil {
				return nil, nil, err
			}
			if value, doubt = in.conversion(subject, key, t); place >= 0 && doubt == "" && t.Equal(in.fields[subject.field].Type) {
				places = append(places, place)
			}
		}
		if value == "" {
			others = append(others, pair)
			continue
		}
		set.fields, served, selected = append(set.fields, subject.field), append(served, pair), append(selected, value)
		if doubt != "" {
			doubts = append(doubts, doubt)
		}
	}
	if len(served) == 0 {
		return nil, others, nil
	}
	rows := side.rows
	if len(places) < len(served) {
		var columns []types.Column
		selected = append(selected, strings.Join(append(doubts, "false"), " OR "))
		columns, rows, err = in.evaluate(ctx, "SELECT "+strings.Join(selected, ", ")+" FROM "+side.from)
		if columns == nil || slices.ContainsFunc(rows, func(row []any) bool { return row[len(served)] == true }) {
			return nil, pairs, err
		}
		places = places[:0]
		for i := range served {
			places = append(places, i)
		}
	}
	set.values = make([][]ordinal.Value, len(places))
	for _, row := range rows {
		if !slices.ContainsFunc(places, func(place int) bool { return row[place] == nil }) {
			for i, place := range places {
				set.values[i] = append(set.values[i], keyValueOf(in.fields[set.fields[i]].Type, row[place]))
			}
		}
	}
	if len(set.fields) == 1 {
		// Both pruning and the index then find them sorted.
		slices.SortFunc(set.values[0], ordinal.Compare)
		set.values[0] = slices.Compact(set.values[0])
	}
	for i, field := range set.fields {
		c := conjunct{test: unknownTest{}, fields: []int{field}, keys: set}
		if t := in.fields[field].Type; ordinal.Ordered(t) {
			c.test = pointsTest(field, t, slices.Clone(set.values[i]), false)
		}
		conjuncts = append(conjuncts, c)
	}
	return conjuncts, others, nil
}

// keyIn returns an expression of a side's columns as SQL, its type, which may be unknown, and the column that it is, or -1.
func (in *input) keyIn(ctx context.Context, side *smallSide, key *pg.Node) (text string, t types.Type, place int, err error) {
	if text, err = sql.ToDuck(key); err != nil {
		return "", t, -1, err
	}
	if fields := key.GetColumnRef().GetFields(); len(fields) == 1 {
		place = types.Find(side.columns, pgtree.LastName(fields))
		return text, side.columns[place].Type, place, nil
	}
	columns, _, err := in.evaluate(ctx, "SELECT "+text+" FROM ("+types.ShapeSQL(side.columns)+")")
	if len(columns) != 1 {
		return text, types.Of(types.Unknown), -1, err
	}
	return text, columns[0].Type, -1, nil
}

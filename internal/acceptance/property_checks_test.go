package acceptance

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

const exactColumns = "column_name, row_count, null_count, min, max, sum, avg, stddev"

func (s selection) sample(rows [][]any, column int) sample {
	return sampleOf(rows, column, s.table.columns[column].typ)
}

func (s selection) checkSummary() {
	got, wrong := s.ask("SELECT %s FROM dataset_summary('d', %s)", exactColumns, s.quoted)
	if len(got) != len(s.table.columns) {
		wrong("gave %d rows", len(got))
	}
	for column, row := range got {
		if fault := s.faultIn(row, s.sample(s.rows, column)); fault != "" {
			wrong("gave %v, want %s", row, fault)
		}
	}
}

func (s selection) checkPieces(level string) {
	got, wrong := s.ask("SELECT layout, partition, row_group, %s FROM dataset_summary('d', %s, '%s')", exactColumns, s.quoted, level)
	pieces := map[[3]any][][]any{}
	for layout, places := range s.places {
		for _, row := range s.rows {
			place := places[row[0].(int64)]
			name := [3]any{layout, place[0], nil}
			if level == "cell" {
				name[2] = place[1]
			}
			pieces[name] = append(pieces[name], row)
		}
	}
	if len(got) != len(pieces)*len(s.table.columns) {
		wrong("gave %d rows for %d pieces", len(got), len(pieces))
	}
	for i, row := range got {
		if fault := s.faultIn(row[3:], s.sample(pieces[[3]any(row[:3])], i%len(s.table.columns))); fault != "" {
			wrong("gave %v, want %s", row, fault)
		}
	}
}

// faultIn says what a row of exactColumns should have had, or nothing if it is right.
func (s selection) faultIn(row []any, want sample) string {
	if row[1] != want.rows || row[2] != want.rows-want.count() {
		return fmt.Sprintf("%d rows with %d values", want.rows, want.count())
	}
	if low, high := want.bounds(); !s.spells(row[3], want.typ, low) || !s.spells(row[4], want.typ, high) {
		return fmt.Sprintf("the bounds %v and %v", low, high)
	}
	if want.count() == 0 || !want.typ.IsNumber() {
		if row[5] != nil || row[6] != nil || row[7] != nil {
			return "no sum, avg or stddev"
		}
		return ""
	}
	m, sum, slack := want.moments(), fmt.Sprint(row[5]), 0.0
	if want.typ.IsFloat() {
		slack = 1e-15 * m.largest
		if got, err := strconv.ParseFloat(sum, 64); err != nil || !near(got, m.mean*float64(want.count()), slack*float64(want.count())) {
			return fmt.Sprint("the sum ", m.mean*float64(want.count()))
		}
	} else if unscaled, _ := m.sum.Int(nil); sum != string(pgvalue.AppendText(nil, types.DecimalOf(38, want.typ.Scale), unscaled, nil)) {
		return fmt.Sprint("the unscaled sum ", unscaled)
	}
	if !near(row[6], m.mean, slack) || !isDeviation(row[7], want, m, 0) {
		return fmt.Sprint("the avg and stddev ", m.mean, m.deviation)
	}
	return ""
}

func isDeviation(got any, want sample, m moments, slack float64) bool {
	if want.count() == 1 {
		return got == nil
	}
	return near(got, m.deviation, slack)
}

func (s selection) spells(got any, t types.Type, want any) bool {
	switch {
	case want == nil:
		return got == nil
	case t.ID == types.Boolean:
		return got == fmt.Sprint(want)
	case t.IsFloat() && groupName(want) == "0":
		return got == "0" || got == "-0"
	}
	return got == string(pgvalue.AppendText(nil, t, want, s.session.Location()))
}

func (s selection) checkEstimate() {
	got, wrong := s.ask("SELECT min_rows, estimated_rows, max_rows FROM dataset_estimate('d', %s)", s.quoted)
	least, guess, most, actual := got[0][0].(int64), got[0][1].(int64), got[0][2].(int64), int64(len(s.rows))
	if least > min(guess, actual) || most < max(guess, actual) || least < 0 || most > int64(s.table.rows) {
		wrong("gave %v, and %d rows match", got, actual)
	}
	if r := s.lastRead(); r.scanned != 0 || r.rowsScanned != 0 {
		wrong("scanned: %+v", r)
	}
}

func (s selection) checkHistogram() {
	column, bins := s.IntN(len(s.table.columns)), pick(s.dice, 1, 7, 20, 300)
	for t := s.table.columns[column].typ; !t.IsNumber() && !t.IsTime(); t = s.table.columns[column].typ {
		column--
	}
	got, wrong := s.ask("SELECT lower, upper, row_count FROM dataset_histogram('d', '%s', %d, %s)", s.table.columns[column].name, bins, s.quoted)
	want, total := s.sample(s.rows, column), int64(0)
	for _, row := range got {
		through := want.below(row[1])
		if sameValue(row[0], row[1]) {
			through = want.atMost(row[1])
		} else {
			bins--
		}
		if row[2] != through-want.below(row[0]) || total != want.below(row[0]) {
			wrong("gave %v after %d rows, want %d after %d", row, total, through-want.below(row[0]), want.below(row[0]))
		}
		total = through
	}
	if total != want.count() || bins < 0 {
		wrong("gave %d bins with %d of %d values", len(got), total, want.count())
	}
}

func (s selection) checkFrequencies() {
	column, top := s.IntN(len(s.table.columns)), pick(s.dice, 1, 5, 20, 500)
	got, wrong := s.ask("SELECT value, row_count, max_error FROM dataset_frequencies('d', '%s', %d, %s)", s.table.columns[column].name, top, s.quoted)
	want, unlisted := s.sample(s.rows, column), map[string]int64{}
	for _, value := range want.values {
		unlisted[groupName(value)]++
	}
	distinct, previous, isExact := len(unlisted), int64(math.MaxInt64), true
	if len(got) != min(top, distinct) {
		wrong("gave %d of %d values", len(got), distinct)
	}
	for _, row := range got {
		actual, count, slack := unlisted[groupName(row[0])], row[1].(int64), row[2].(int64)
		if actual < max(1, count) || actual > count+slack || count > previous || slack > 0 && distinct <= 256 {
			wrong("gave %v after a count of %d; the value is one of %d and occurs %d times", row, previous, distinct, actual)
		}
		delete(unlisted, groupName(row[0]))
		previous, isExact = count, isExact && slack == 0
	}
	for value, count := range unlisted {
		// A sketch may miss a value that is rare in every cell, but not a common one.
		if count > previous && (distinct <= 256 || count > previous+want.count()/20) {
			wrong("left out %s, which occurs %d times, for one that occurs %d times (exact: %t)", value, count, previous, isExact)
		}
	}
}

func (s selection) checkRollup() {
	by, column := pick(s.dice, s.table.columns[1:]...), s.IntN(len(s.table.columns))
	expr := pick(s.dice, by.name, s.grouping(by), s.grouping(by), "id < 0")
	got, wrong := s.ask("SELECT k, row_count, m_count, m_min, m_max, m_sum, m_avg::float8, m_stddev::float8 FROM dataset_rollup('d', %s, '%s AS m', %s)",
		types.QuoteText(expr+" AS k"), s.table.columns[column].name, s.quoted)
	keys, groups := s.weft("SELECT %s FROM plain ORDER BY id", expr), map[string][][]any{}
	for _, row := range s.rows {
		name := groupName(keys[row[0].(int64)][0])
		groups[name] = append(groups[name], row)
	}
	if len(got) != len(groups) {
		wrong("gave %d groups, want %d", len(got), len(groups))
	}
	for _, row := range got {
		want := s.sample(groups[groupName(row[0])], column)
		low, high := want.bounds()
		if row[1] != want.rows || row[2] != want.count() || !sameValue(row[3], low) || !sameValue(row[4], high) {
			wrong("gave %v, want %d rows with %d values from %v to %v", row, want.rows, want.count(), low, high)
		}
		if want.count() == 0 || !want.typ.IsNumber() {
			if slices.ContainsFunc(row[5:], func(value any) bool { return value != nil }) {
				wrong("gave %v, want no sum, avg or stddev", row)
			}
			continue
		}
		// A scan turns each value into a double first.
		m := want.moments()
		slack := 1e-13 * m.largest
		if !isSum(row[5], want, m, slack) || !near(row[6], m.mean, slack) || !isDeviation(row[7], want, m, slack) {
			wrong("gave %v, want %+v", row, m)
		}
	}
}

func isSum(got any, want sample, m moments, slack float64) bool {
	if want.typ.IsFloat() {
		return near(got, m.mean*float64(want.count()), slack*float64(want.count()))
	}
	unscaled, _ := m.sum.Int(new(big.Int))
	return sameValue(got, unscaled)
}

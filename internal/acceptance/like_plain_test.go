package acceptance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// answersLikePlain compares a query of the dataset d with the same of the table plain.
func (l *lab) answersLikePlain(query string) {
	l.Helper()
	got, want := l.weft("%s", strings.ReplaceAll(query, "$table", "d")), l.weft("%s", strings.ReplaceAll(query, "$table", "plain"))
	if fmt.Sprint(got) != fmt.Sprint(want) {
		l.Errorf("%.500s\ngave %.500s\nwant %.500s", query, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// filtersLikePlain compares d with plain in all its rows, and then under filters by each column's own values. It speaks DuckDB's dialect.
func (l *lab) filtersLikePlain(values int) {
	l.Helper()
	columns := l.weft("DESCRIBE plain")
	l.answersLikePlain("SELECT lower(column_name) FROM (DESCRIBE $table) ORDER BY 1")
	// The disk and S3 are each given other values.
	order := map[bool]string{true: "hash(v)", false: "hash(v) DESC"}[l.bucket == nil]
	var shown []string
	for _, c := range columns {
		name, typ := types.QuoteName(c[0].(string)), c[1].(string)
		shown = append(shown, fmt.Sprintf("CAST(%s AS %s)::VARCHAR", name, typ))
		if strings.ContainsAny(typ, "[ ") && !strings.HasPrefix(typ, "TIME") {
			continue
		}
		shown = append(shown, "typeof("+name+")")
		filters := []string{name + " IS NULL"}
		for _, row := range l.weft("SELECT v::VARCHAR FROM (SELECT DISTINCT %s AS v FROM plain) WHERE v IS NOT NULL ORDER BY %s LIMIT %d", name, order, values) {
			for _, operator := range []string{"=", "<", ">"} {
				filters = append(filters, fmt.Sprintf("%s %s CAST(%s AS %s)", name, operator, types.QuoteText(row[0].(string)), typ))
			}
		}
		l.eachFilterLikePlain(name, filters)
	}
	l.answersLikePlain("SELECT " + strings.Join(shown, ", ") + " FROM $table ORDER BY ALL")
}

// eachFilterLikePlain has d scanned for each filter, so that it prunes, and plain once for them all, so that it does not.
func (l *lab) eachFilterLikePlain(column string, filters []string) {
	l.Helper()
	var scans, aggregates []string
	for i, filter := range filters {
		scans = append(scans, fmt.Sprintf("SELECT %d, count(*), max(%s)::VARCHAR FROM d WHERE %s", i, column, filter))
		aggregates = append(aggregates, fmt.Sprintf("%d, count(*) FILTER (WHERE %s), (max(%s) FILTER (WHERE %[2]s))::VARCHAR", i, filter, column))
	}
	got, want := l.weft("%s ORDER BY 1", strings.Join(scans, " UNION ALL ")), l.weft("SELECT %s FROM plain", strings.Join(aggregates, ", "))[0]
	if fmt.Sprint(slices.Concat(got...)) != fmt.Sprint(want) {
		l.Errorf("%.500q\ngave %.500s\nwant %.500s", filters, fmt.Sprint(got), fmt.Sprint(want))
	}
}

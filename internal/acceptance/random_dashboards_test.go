package acceptance

import (
	"fmt"
	"slices"
	"strings"
)

// dashboard makes queries of the trips that have one right answer in PostgreSQL, to the last digit.
type dashboard struct {
	dice
	// time is the column that the dataset is sliced by.
	time string
}

func (g dashboard) next() query {
	if g.IntN(5) == 0 {
		return g.rows()
	}
	return g.grouped()
}

// fill puts a column for @, a calendar unit for ^, a time for ! and a small number for #.
func (g dashboard) fill(form string, columns ...string) string {
	column := pick(g.dice, columns...)
	month := map[bool][]string{true: {"2024-02-2", "2024-03-0", "2024-03-1"}, false: {"2023-12-1", "2023-12-2", "2024-01-0"}}[column == "at"]
	moment := fmt.Sprint("'", pick(g.dice, month...), 1+g.IntN(9), pick(g.dice, "", "", " 13:07"), "'")
	return strings.NewReplacer("@", column, "^", pick(g.dice, "day", "day", "week", "month", "quarter", "year"), "!", moment, "#", fmt.Sprint(1+g.IntN(9))).Replace(form)
}

func (g dashboard) ofTime(forms ...string) string {
	return g.fill(pick(g.dice, forms...), append(slices.Repeat([]string{g.time}, 6), "at", "ts", "day")...)
}

func (g dashboard) ofNumber(forms ...string) string {
	return g.fill(pick(g.dice, forms...), "fare", "fare", "tolls", "grade", "id", "tip", "km")
}

func (g dashboard) condition() string {
	switch g.IntN(6) {
	case 0, 1:
		return g.ofTime("@ >= !", "@ < !", "@::date = !", "@ BETWEEN ! AND timestamp ! + interval '# days'", "date_trunc('^', @) <= !", "extract(dow FROM @) IN (0, 6)",
			"extract(month FROM @) = 3", "to_char(@, 'YYYY-MM') <> '2024-01'", "@ + interval '# days' > !", "@ > now() - interval '100 years'", "@::date - date ! < #",
			"extract(epoch FROM @) / 86400 > 1970# + 60", "@ >= (SELECT max(@) - interval '# days' FROM d)")
	case 2:
		return g.ofNumber("@ > #", "@ / 2 > #", "@ / #.0 <= 1#0", "@ / 1000 = 2", "@ * 1.5 < #00", "round(@::numeric, 1) >= #0.5", "floor(@ / #) < 20", "@ BETWEEN # AND #00.25",
			"@ IN (#, 2.5, 300)", "@ IS NULL", "coalesce(@, 0) < #", "@::int >= #00", "-@ / 7.0 > -#", "@ > (SELECT avg(@) FROM d)")
	}
	return pick(g.dice, "d.kind = 'cash'", "d.kind <> 'card'", "d.kind IS NULL", "d.kind IN ('card', 'Gift')", "d.kind LIKE 'ca%'", "d.kind ILIKE 'g%'", "d.kind ~ 'a[rs]'",
		"lower(town) = 'ayr'", "town > 'B'", "grade > 1", "grade IS DISTINCT FROM 2", "(d.kind = 'cash' OR grade = 0)", "NOT grade = ANY (ARRAY[1, 3])",
		"d.kind IN (SELECT kind FROM kinds WHERE weight = 1)", "CASE WHEN grade <> 0 THEN 6 / grade > 2 END")
}

func (g dashboard) from() (clause string, joined bool) {
	clause = " FROM " + pick(g.dice, "d", "d", "d", "paid AS d", "(SELECT * FROM d WHERE id >= 300) AS d")
	if joined = g.IntN(5) == 0; joined {
		clause += pick(g.dice, " JOIN", " JOIN", " LEFT JOIN") + " kinds AS k " + pick(g.dice, "USING (kind)", "ON k.kind = d.kind", "ON weight = grade")
	}
	for i := range pick(g.dice, 0, 1, 1, 2) {
		clause += []string{" WHERE ", " AND "}[i] + g.condition()
	}
	return clause, joined
}

func (g dashboard) key() string {
	switch g.IntN(7) {
	case 0, 1, 2:
		return g.ofTime("date_trunc('^', @)", "date_trunc('^', @)", "date_trunc('^', @)::date", "@::date", "extract(^ FROM @)", "date_part('^', @)", "extract(isodow FROM @)::int",
			"floor(extract(epoch FROM @) / 86400) * 86400", "to_char(@, 'YYYY-MM')", "to_char(@, 'Dy')", "date_bin('# days', @::timestamp, '2023-01-01')",
			"date_trunc('^', @ AT TIME ZONE 'America/New_York')", "date_trunc('week', @ + interval '1 day') - interval '1 day'", "(@::date - date '2023-12-01') / 7",
			"extract(year FROM @) * 100 + extract(month FROM @)", "extract(day FROM @) / 2")
	case 3:
		return g.fill(pick(g.dice, "@ / 1000", "floor(@ / #00.0)", "round(@::numeric / 1000, 0)", "width_bucket(@, 0, 4000, #)", "@ > #00"), "id", "id", "km", "fare")
	}
	return pick(g.dice, "d.kind", "d.kind", "grade", "lower(town)", "town", "upper(d.kind)", "coalesce(d.kind, 'none')", "grade / 2", "grade / 2.0", "grade % 2 = 0", "d.kind || '-' || grade",
		"CASE WHEN grade > 1 THEN 'high' WHEN grade >= 0 THEN 'low' END", "6 / nullif(grade, 0)", "initcap(d.kind)", "sqrt(grade)")
}

func (g dashboard) aggregate() string {
	if g.IntN(4) == 0 {
		return pick(g.dice, "count(*)", "count(*)", "count(DISTINCT d.kind)", "min(at)", "max(ts)", "max(day) - min(day)", "min(town)", "sum(fare + tolls)", "avg(2 * fare - tolls)",
			"sum(km + tolls * 2)", "avg(km / 2)", "sum(tolls * 2 + id)", "sum(tip) / nullif(sum(km), 0)", "sum(fare) / nullif(sum(tolls), 0)", "bool_or(grade > 2)",
			"round(100.0 * count(tip) / nullif(count(*), 0), 1)", "sum(count(*)) OVER ()", "percentile_cont(0.5) WITHIN GROUP (ORDER BY tolls)",
			"sum(6 / grade) FILTER (WHERE grade <> 0)")
	}
	form := g.ofNumber("sum(@)", "sum(@)", "avg(@)", "avg(@)", "min(@)", "max(@)", "count(@)", "sum(@) / nullif(count(*), 0)", "round(avg(@)::numeric, 2)", "sum(@ / 2)", "sum(@ * 1.5)",
		"sum(@)::int", "round(stddev(@)::numeric, 4)", "round(var_pop(@)::numeric, 3)", "sum(@) FILTER (WHERE ?)", "avg(CASE WHEN ? THEN @ END)", "sum(CASE WHEN ? THEN 1 ELSE 0 END)",
		"round(sum(CASE WHEN ? THEN @ ELSE 0 END)::numeric, 2)", "round(sum(coalesce(@, 0))::numeric, 2)", "coalesce(sum(@), 0)")
	return strings.Replace(form, "?", g.condition(), 1)
}

func (g dashboard) direction() string {
	return pick(g.dice, "", " DESC", " DESC") + pick(g.dice, "", "", "", " NULLS FIRST", " NULLS LAST")
}

func (g dashboard) grouped() query {
	from, joined := g.from()
	var keys, positions, order []string
	for range pick(g.dice, 0, 1, 1, 1, 2) {
		key := g.key()
		if joined && g.IntN(2) == 0 {
			key = "label"
		}
		if !slices.Contains(keys, key) {
			keys, positions = append(keys, key), append(positions, fmt.Sprint(len(keys)+1))
			order = append(order, fmt.Sprint(len(keys), g.direction()))
		}
	}
	selected := slices.Clone(keys)
	for range 1 + g.IntN(3) {
		selected = append(selected, g.aggregate())
	}
	q := query{text: "SELECT " + strings.Join(selected, ", ") + from}
	if g.IntN(6) == 0 {
		q.args = []string{pick(g.dice, "2.5", "-1", "40.125"), pick(g.dice, "{card,cash}", "{Gift,NULL}"), pick(g.dice, "2023-12-20", "2024-01-02 03:04")}
		q.text += map[bool]string{true: " AND ", false: " WHERE "}[strings.Contains(strings.TrimPrefix(from, " FROM (SELECT * FROM d WHERE"), " WHERE ")] +
			pick(g.dice, "fare > $1", "id / 100.0 > $1", "km >= $1", "grade < $1::numeric") + " AND d.kind = ANY ($2) AND ts >= $3"
	}
	if len(keys) == 0 {
		return q
	}
	q.text += " GROUP BY " + strings.Join(pick(g.dice, keys, positions), ", ") + pick(g.dice, "", "", "", " HAVING avg(fare) > 40")
	if q.ordered = g.IntN(2) == 0; q.ordered {
		q.text += " ORDER BY " + pick(g.dice, "", "", "avg(tolls)"+g.direction()+", ", "sum(tip)"+g.direction()+", ") + strings.Join(order, ", ") + pick(g.dice, "", " LIMIT 5")
	}
	return q
}

func (g dashboard) rows() query {
	from, _ := g.from()
	computed := g.ofNumber("@ / #", "@ / #.0", "round(@::numeric / #, 2)", "@::int", "@ * 1.1", "round(@)")
	return query{ordered: true, text: fmt.Sprintf("SELECT id, at, %s AS x, %s%s ORDER BY %s%s, id LIMIT %d", computed, g.key(), from,
		pick(g.dice, "d.at", "ts", "d.day", "d.tip", "d.fare", "d.kind", "x"), g.direction(), pick(g.dice, 1, 10, 300))}
}

package acceptance

import (
	"fmt"
	"slices"
	"strings"
)

// queries makes plain SQL over a table that has the dashboard's columns.
type queries struct {
	dice
	columns []columnKind
	// largest is the greatest finite magnitude of each number.
	largest map[string]float64
	// entries are the expressions of SUMMARIZE BY.
	entries []string
	// predicate gives a condition that fails on no row, and moment a time that some row has.
	predicate, moment func() string
}

func (g queries) next() query {
	switch form := g.IntN(20); {
	case form < 2:
		return g.topRows()
	case form == 2:
		return query{text: fmt.Sprintf("SELECT DISTINCT %s FROM %s%s", g.groupKey(), g.relation(), g.where())}
	case form == 3:
		return g.nested()
	case form == 4:
		return g.withParameters()
	case form == 5:
		return g.acrossRows()
	case form == 6:
		a, b := g.where(), g.where()
		return query{text: pick(g.dice,
			"SELECT id, kind FROM $T"+a+pick(g.dice, " UNION ", " UNION ALL ", " EXCEPT ")+"SELECT id, kind FROM $T"+b,
			"SELECT count(*), sum(amount) FROM (SELECT * FROM $T"+a+" UNION ALL SELECT * FROM $T) AS u"+b,
			"SELECT count(*) FROM (SELECT 1 FROM $T"+a+" LIMIT "+pick(g.dice, "1", "70", "900")+") AS u",
			"WITH c AS (SELECT * FROM $T"+a+") SELECT (SELECT count(*) FROM c"+b+"), max(id), sum(amount) FROM c")}
	}
	return g.grouped()
}

func (g queries) relation() string {
	if g.IntN(8) == 0 {
		return "(SELECT *, 1 AS one FROM $T" + g.where() + ") AS t"
	}
	return pick(g.dice, "$T AS t", "$T AS t", "$T AS t", "$T AS t", "$T_view AS t", "(SELECT * FROM $T) AS t")
}

func (g queries) condition() string {
	switch g.IntN(9) {
	case 0, 1:
		return "(" + g.predicate() + ")"
	case 3, 4:
		day := fmt.Sprintf("date_trunc('%s', timestamp '%s')", pick(g.dice, "hour", "day", "month"), g.moment())
		return pick(g.dice, "moment", "moment", "moment::date") + pick(g.dice, " >= ", " < ", " > ") + pick(g.dice, day, day, "'"+g.moment()+"'")
	case 5:
		return fmt.Sprintf("id %s %d", pick(g.dice, "<", ">="), g.IntN(3000))
	case 6:
		return pick(g.dice, "kind IN (SELECT name FROM kinds WHERE weight > 1)", "kind NOT IN (SELECT name FROM kinds)", "grade IN (SELECT weight FROM kinds)",
			"kind NOT IN (SELECT name FROM kinds WHERE weight = 2)", "id IN (SELECT weight * 100 FROM kinds)", "EXISTS (SELECT 1 FROM kinds WHERE name = kind)",
			"kind IN (SELECT kind FROM $T GROUP BY 1 ORDER BY count(*), 1 LIMIT 2)", "amount > (SELECT max(amount) - 20 FROM $T)",
			"moment >= (SELECT max(moment) FROM $T WHERE id < 700)", "id < (SELECT count(*) FROM $T WHERE kind = 'a')")
	}
	return pick(g.dice, "kind = 'a'", "kind <> 'b'", "kind IS NULL", "kind IN ('a', 'c', NULL)", "kind NOT IN ('a', 'b')", "grade > 1", "grade IS NOT NULL",
		"(kind = 'a' OR grade = 2)", "upper(kind) LIKE 'A%'", "extract(dow FROM moment) < 5", "(kind = 'b' OR moment > '"+g.moment()+"')")
}

func (g queries) where() string {
	var conditions []string
	for range pick(g.dice, 0, 0, 1, 1, 1, 2) {
		conditions = append(conditions, g.condition())
	}
	if conditions == nil {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

var timeBuckets = []string{
	"date_trunc('%', moment)", "date_trunc('%', moment)", "date_trunc('%', moment)::date", "moment::date", "extract(% FROM moment)", "extract(dow FROM moment)",
	"floor(extract(epoch FROM moment) / 86400) * 86400", "floor(extract(epoch FROM moment) / 3600) * 3600",
	"date_trunc('week', moment + INTERVAL '1 day') + INTERVAL '-1 day'", "CAST(trunc(extract(% FROM moment)) AS INTEGER)",
	"extract(year FROM moment) * 100 + extract(month FROM moment)", "strftime(moment, '%Y-%m')", "time_bucket(INTERVAL '6 hours', moment)",
	"date_trunc('%', moment AT TIME ZONE 'UTC')", "date_trunc('%', moment AT TIME ZONE 'America/New_York')", "date_trunc('%', moment::timestamp)",
	"date_trunc('%', moment::timestamptz)", "date_trunc('%', moment - INTERVAL '30 minutes')", "date_trunc('%', moment + INTERVAL '1 month')",
	"date(moment + 2 * INTERVAL '11 hours')", "extract(hour FROM moment - INTERVAL '1 day')",
}

func (g queries) groupKey() string {
	switch form := g.IntN(10); {
	case form < 4:
		bucket := pick(g.dice, timeBuckets...)
		if strings.HasPrefix(bucket, "strftime") {
			return bucket
		}
		return strings.Replace(bucket, "%", pick(g.dice, "hour", "day", "day", "week", "month", "month", "quarter", "year"), 1)
	case form < 7 && len(g.entries) > 0:
		return pick(g.dice, g.entries...)
	case form == 7:
		c := pick(g.dice, g.columns...)
		return pick(g.dice, g.grouping(c), c.name, g.condition())
	}
	return pick(g.dice, "kind", "grade", "upper(kind)", "coalesce(kind, 'a')", "CAST(kind AS text)", "grade % 2", "CASE WHEN grade > 1 THEN kind END")
}

// aggregate also says how its result may be rounded, or gives nil if it is exact.
func (g queries) aggregate() (string, *rounding) {
	c, filter := pick(g.dice, g.columns...), ""
	if g.IntN(8) == 0 {
		filter = " FILTER (WHERE " + g.condition() + ")"
	}
	if form := g.IntN(24); form == 0 {
		return pick(g.dice, "count(DISTINCT kind)", "count(DISTINCT grade)", "sum(DISTINCT grade)", "bool_or(grade > 2)", "max(upper(kind))", "count(DISTINCT moment::date)") + filter, nil
	} else if form == 1 {
		return pick(g.dice, "median(tally)", "sum(tally * grade)", "bit_xor(id)", "sum(abs(amount))", "count(DISTINCT "+c.name+")") + filter, nil
	} else if form < 10 {
		return pick(g.dice, "count(*)", "count(*)", "count(1)", "count("+c.name+")", "min("+c.name+")", "max("+c.name+")", "sum(amount + tally)", "sum(2 * amount - grade)") + filter, nil
	}
	for c.family != number {
		c = pick(g.dice, g.columns...)
	}
	form := pick(g.dice, "sum(@)#", "sum(@)#", "sum(@)#", "avg(@)#", "avg(@)#", "stddev(@)#", "stddev_pop(@)#", "variance(@)#", "var_pop(@)#", "sum(@ + tally)#", "avg(@ * 2 + 1)#",
		"sum(@::float8)#", "sum(-@)#", "sum(coalesce(@, 0))#", "sum(@)# / count(*)", "coalesce(sum(@)#, 0)", "sum(CASE WHEN ? THEN @ END)", "sum(CASE WHEN ? THEN @ ELSE 0 END)", "avg(CASE WHEN ? THEN @ END)",
		"sum(CASE WHEN ? THEN 1 ELSE 0 END)", "count(CASE WHEN ? THEN @ END)")
	r := &rounding{slack: 1e-11 * g.largest[c.name], squared: strings.HasPrefix(form, "var")}
	if r.spread = r.squared || strings.HasPrefix(form, "stddev"); r.spread {
		// A plain scan's running mean is itself off by a rounding for each row.
		r.slack /= 10
	}
	condition := ""
	if strings.Contains(form, "?") {
		condition = g.condition()
	}
	return strings.NewReplacer("@", c.name, "#", filter, "?", condition).Replace(form), r
}

// join returns a FROM clause, and keys of its other table.
func (g queries) join() (from string, keys []string) {
	if from = g.relation(); g.IntN(4) > 0 {
		return from, nil
	}
	how := pick(g.dice, " JOIN ", " JOIN ", " JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ")
	other, on := pick(g.dice, "kinds AS k", "kinds AS k", "(SELECT * FROM kinds WHERE weight < 3) AS k"), pick(g.dice, " ON kind = name", " ON k.name = t.kind", " ON grade = weight",
		" ON kind = name AND weight > 1", " ON kind = name AND grade > 1", " ON kind IS NOT DISTINCT FROM name", " ON grade < weight", " ON id = weight * 7", " ON grade / 2.0 = weight / 2.0")
	if g.IntN(3) == 0 {
		other, on = pick(g.dice, "kinds AS k (kind)", "(VALUES ('a', 'x', 1), ('a', 'y', 2), (NULL, 'x', 3), ('c', NULL, 3)) AS k (kind, label, weight)"), " USING (kind)"
	}
	return pick(g.dice, from+how+other, from+how+other, other+how+from) + on, []string{"label", "k.weight", "label || kind"}
}

func (g queries) grouped() query {
	from, joined := g.join()
	var keys, selected, named, positions []string
	for range pick(g.dice, 0, 1, 1, 1, 2) {
		key := g.groupKey()
		if joined != nil && g.IntN(2) == 0 {
			key = pick(g.dice, joined...)
		}
		if name := fmt.Sprint("g", len(keys)); !slices.Contains(keys, key) {
			keys, selected, positions = append(keys, key), append(selected, key+" AS "+name), append(positions, fmt.Sprint(len(keys)+1))
			named = append(named, pick(g.dice, key, name, fmt.Sprint(len(keys))))
		}
	}
	q, tail := query{rounded: map[int]rounding{}}, ""
	if list := strings.Join(keys, ", "); len(keys) > 0 && g.IntN(8) == 0 {
		tail, selected = " GROUP BY "+pick(g.dice, "ROLLUP", "CUBE")+" ("+list+")", append(selected, "grouping("+list+")")
		positions = append(positions, fmt.Sprint(len(selected)))
	} else if len(keys) > 0 {
		tail = " GROUP BY " + strings.Join(named, ", ")
	}
	for range pick(g.dice, 1, 1, 1, 2, 3) {
		text, r := g.aggregate()
		if r != nil {
			q.rounded[len(selected)] = *r
		}
		selected = append(selected, text)
	}
	if g.IntN(8) == 0 {
		selected = append(selected, pick(g.dice, "sum(count(*)) OVER ()", "rank() OVER (ORDER BY sum(amount))", "max(min(tally)) OVER (PARTITION BY count(*) % 2)"))
	}
	if g.IntN(6) == 0 {
		tail += " HAVING " + pick(g.dice, "count(*) > 40", "sum(amount) > 1000", "min(tally) < 3 OR max(kind) = 'a'")
	}
	if q.ordered = len(keys) > 0 && g.IntN(3) == 0; q.ordered {
		tail += " ORDER BY " + pick(g.dice, "", "count(*) DESC, ", "sum(amount), ") + strings.Join(positions, ", ") + pick(g.dice, "", " LIMIT 3")
	}
	q.text = "SELECT " + strings.Join(selected, ", ") + " FROM " + from + g.where() + tail
	return q
}

func (g queries) topRows() query {
	key := pick(g.dice, "moment", "id", pick(g.dice, g.columns...).name)
	return query{ordered: true, text: fmt.Sprintf("SELECT %s AS k, id, tally FROM %s%s ORDER BY %s%s%s, id LIMIT %d%s", key, g.relation(), g.where(), pick(g.dice, key, "k", "1"),
		pick(g.dice, "", " DESC"), pick(g.dice, "", "", " NULLS FIRST", " NULLS LAST"), pick(g.dice, 0, 1, 10, 200), pick(g.dice, "", " OFFSET 90"))}
}

// acrossRows has the shapes for which DuckDB's optimizer copies or reorders a scan.
func (g queries) acrossRows() query {
	from := g.relation() + " WHERE " + g.condition()
	return query{text: pick(g.dice,
		"SELECT id, tally, amount FROM (SELECT *, row_number() OVER (PARTITION BY kind ORDER BY tally, id) AS n FROM "+from+") AS s WHERE n <= 2",
		"SELECT id, tally FROM (SELECT *, count(*) OVER (PARTITION BY tally) AS n FROM "+from+") AS s WHERE n = 1",
		"SELECT DISTINCT ON (kind) id, kind, amount FROM "+from+" ORDER BY kind, tally, id",
		"WITH s AS (SELECT id, tally, amount FROM "+from+" ORDER BY id LIMIT 40) SELECT a.id, b.amount FROM s AS a JOIN s AS b USING (tally)",
		"SELECT id, amount FROM "+from+" AND tally = (SELECT max(tally) FROM $T AS u WHERE u.kind = t.kind AND u.id < 900)",
		"SELECT a.id, b.id FROM (SELECT * FROM "+from+") AS a "+pick(g.dice, "", "LEFT ")+"JOIN $T AS b ON a.tally = b.id",
		"SELECT kind, arg_max(tally, id), count(DISTINCT tally), count(DISTINCT amount) FROM "+from+" GROUP BY ROLLUP (kind) HAVING grouping(kind) = 0")}
}

func (g queries) nested() query {
	inner := fmt.Sprintf("SELECT %s AS g, kind, count(*) AS n, sum(amount) AS total FROM %s%s GROUP BY 1, 2", g.groupKey(), g.relation(), g.where())
	outer := pick(g.dice, "", " WHERE kind = 'a'", " WHERE kind IS NULL OR n > 9", " WHERE g IS NOT NULL")
	return query{text: pick(g.dice,
		"SELECT g, sum(n), max(total) FROM ("+inner+") AS s"+outer+" GROUP BY g",
		"WITH s AS ("+inner+") SELECT g, n, (SELECT sum(total) FROM s) FROM s"+outer,
		"SELECT label, sum(n) FROM kinds LEFT JOIN ("+inner+") AS s ON name = kind"+outer+" GROUP BY 1",
		"SELECT * FROM (SELECT g, kind, n, sum(n) OVER () FROM ("+inner+") AS s) AS w"+outer,
		"SELECT name, (SELECT sum(amount) FROM $T WHERE kind = name AND "+g.condition()+") FROM kinds")}
}

func (g queries) withParameters() query {
	return query{ordered: true, args: []string{g.moment(), pick(g.dice, "{a,b}", "{c}", "{}", "{a,NULL}"), pick(g.dice, "1", "50")}, text: fmt.Sprintf(
		"SELECT %s, count(*), sum(amount) FROM $T WHERE moment %s $1 AND kind %s ($2::text[]) GROUP BY 1 ORDER BY 1 LIMIT $3",
		g.groupKey(), pick(g.dice, "<", ">="), pick(g.dice, "= ANY", "<> ALL"))}
}

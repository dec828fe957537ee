package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"
)

// query is an entry of queries.sql.
type query struct{ class, name, text string }

var queryEntry = regexp.MustCompile(`(?m)^-- (\w+): (.+)\n([^;]+);`)

func readQueries() (queries []query, err error) {
	text, err := scripts.ReadFile("scripts/queries.sql")
	for _, entry := range queryEntry.FindAllStringSubmatch(string(text), -1) {
		queries = append(queries, query{class: entry[1], name: entry[2], text: entry[3]})
	}
	return queries, err
}

// varied returns the queries with other constants.
func varied(queries []query, random *rand.Rand, rows int64) []query {
	replacer, others := strings.NewReplacer(otherConstants(random, rows)...), make([]query, len(queries))
	for i, q := range queries {
		others[i] = query{q.class, q.name, replacer.Replace(q.text)}
	}
	return others
}

// otherConstants pairs pieces of queries.sql with others that select about as much, and are cut at
// midnight only where those are.
func otherConstants(random *rand.Rand, rows int64) []string {
	const day = 24 * time.Hour
	between := func(low, high int) int { return low + random.IntN(high-low+1) }
	around := func(spread float64) float64 { return spread * (2*random.Float64() - 1) }
	var pairs []string
	replace := func(old, format string, args ...any) { pairs = append(pairs, old, fmt.Sprintf(format, args...)) }
	shift := func(layout string, by time.Duration, moments ...string) {
		for _, moment := range moments {
			at, _ := time.Parse(layout, moment)
			replace("'"+moment+"'", "'%s'", at.Add(by).Format(layout))
		}
	}
	days := func(low, high int) time.Duration { return time.Duration(between(low, high)) * day }
	about := func(days float64) time.Duration { return time.Duration(around(days) * float64(day)) }
	shift(time.DateOnly, days(1, 180), "2025-01-01", "2025-07-01")
	shift(time.DateOnly, days(-60, 60), "2025-04-01")
	shift("2006-01-02T15:04:05", days(-55, 120), "2025-03-01T00:00:00", "2025-09-01T00:00:00")
	shift(time.DateTime, about(25), "2025-02-11 13:07:00", "2025-12-03 08:41:30")
	shift(time.DateTime, about(70), "2025-03-20 09:01:00", "2025-09-22 18:19:00")
	shift(time.DateTime, about(120).Truncate(time.Hour), "2025-05-15 10:00:00", "2025-05-15 11:00:00")

	const box = "lat BETWEEN %.2f AND %.2f AND lon BETWEEN %.2f AND %.2f"
	replace("lon < -100.3", "lon < %.2f", -100.3+around(6))
	north, east := around(2), around(4)
	replace("lat BETWEEN 31.2 AND 42.7 AND lon BETWEEN -108.4 AND -86.1", box, 31.2+north, 42.7+north, -108.4+east, -86.1+east)
	lat, lon := townCentre(between(3, 9))
	replace(oneTown, box, lat-0.25, lat+0.25, lon-0.25, lon+0.25)
	lat, lon = townCentre(0)
	lat, lon = lat+float64(between(-12, 12))/100, lon+float64(between(-12, 12))/100
	replace("lat BETWEEN 37.10 AND 37.11 AND lon BETWEEN -97.11 AND -97.10", box, lat, lat+0.01, lon, lon+0.01)

	replace("payment = 'cash'", "payment = '%s'", []string{"card", "wallet", "voucher", "invoice"}[random.IntN(4)])
	replace("count(*) > 100", "count(*) > %d", between(10, 1000))
	replace("revenue DESC LIMIT 10", "revenue DESC LIMIT %d", between(5, 20))
	replace("total DESC LIMIT 5", "total DESC LIMIT %d", between(3, 8))
	replace("wait_s % 7 = 3", "wait_s %% 7 = %d", random.IntN(7))
	replace("1234567::BIGINT", "%d::BIGINT", random.Int64N(rows))
	id := func() int64 { return random.Int64N(rows) * 2654435761 % 1099511627689 }
	replace("2654435761, 5308871522, 265443576100, 455412505622, 156078545464", "%d, %d, %d, %d, %d", id(), id(), id(), id(), id())
	return pairs
}

// townCentre follows trips.sql.
func townCentre(town int) (lat, lon float64) {
	return 26 + 22*math.Mod(0.5+float64(town)*0.7548776662, 1), -123 + 52*math.Mod(0.5+float64(town)*0.5698402910, 1)
}

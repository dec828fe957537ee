package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

var (
	timeSeed  = flag.Uint64("time-seed", 1, "the seed of the random tests of times")
	timeCases = flag.Int("time-cases", 1000, "how many expressions the random tests of times try")
)

// timeGrammar gives the choices for each <name>. A name that is not here is drawn by timeMaker.value.
var timeGrammar = map[string][]string{
	"expression": {
		"'<written>'::date", "'<written>'::timestamp", "'<written>'::timestamptz", "'<written>'::timestamptz", "'<jumble>'::timestamptz",
		"'<clock text><zone text>'::timetz", "'<span text>'::interval", "'<span text>'::interval", "INTERVAL '<span text>' <fields>",
		"<moment> + <span>", "<moment> - <span>", "<moment> - <moment>", "age(<moment>, <moment>)", "<moment> < <moment>", "<moment>::<type>",
		"<span> * <factor>", "<span> / <factor>", "<span> - <span>", "<span> < <span>", "<justify>(<span>)", "<clock> + <span>",
		"extract(<field> FROM <any>)", "extract(<field> FROM <moment>)", "date_part('<field>', <any>)",
		"date_trunc('<unit>', <moment>)", "date_trunc('<unit>', <instant>)", "date_trunc('<unit>', <span>)", "date_trunc('<unit>', <instant>, '<zone>')",
		"date_bin('<small> <short unit>', <wall>, <wall>)", "date_bin('<small> <short unit>', <instant>, <instant>)", "<moment> AT TIME ZONE '<zone>'",
		"to_char(<moment>, '<format>')", "to_char(<moment>, '<plain format>')", "to_char(<span>, '<span pattern><gap>FM<span pattern>')",
		"to_timestamp(to_char(<instant>, '<format>'), '<same format>')", "to_timestamp('<jumble>', '<format>')", "to_timestamp(<epoch>)",
	},
	"any":     {"<moment>", "<span>", "<clock>"},
	"moment":  {"<wall>", "<instant>", "<instant>", "date '<utc>'"},
	"wall":    {"timestamp '<utc>'"},
	"instant": {"timestamptz '<utc> +00'"},
	"clock":   {"time '<hour>:<sixty>:<sixty><fraction>'", "timetz '<hour>:<sixty>:<sixty><fraction><sign><month>'"},
	"span": {"interval '<signed> months <signed> days <sign><sixty>:<sixty>:<sixty><fraction>'", "interval '<signed> <short unit>'",
		"interval '<sign>1 day'", "interval '<signed> months'"},
	"type":       {"date", "timestamp", "timestamptz", "text", "timestamp(0)", "timestamptz(2)"},
	"justify":    {"justify_days", "justify_hours", "justify_interval"},
	"factor":     {"<signed>", "<signed>.<small>", "0.<small>"},
	"epoch":      {"<signed><fraction>", "17<sixty><sixty><sixty><sixty><fraction>"},
	"signed":     {"<small>", "-<small>"},
	"sign":       {"+", "-"},
	"fraction":   {"", "", ".5", ".<small>", ".<sixty><sixty><sixty>"},
	"short unit": {"days", "hours", "minutes", "seconds", "weeks"},
	"unit":       strings.Fields("microseconds milliseconds second minute hour hour day day week month quarter year decade century millennium"),
	"field":      strings.Fields("<unit> <unit> <unit> dow isodow doy isoyear epoch epoch julian timezone timezone_hour timezone_minute"),
	"zone":       strings.Fields("UTC America/New_York Europe/London Australia/Lord_Howe America/Havana Asia/Kathmandu PST cest UTC+3"),

	"written": {"<date text>", "<date text> <clock text><zone text>", "<year>-<month>-<day>T<clock text><zone text>", "<date text> <clock text> BC"},
	"date text": {"<year>-<month>-<day>", "<month>/<day>/<year>", "<month name> <day>, <year>", "<day> <month name> <year>", "<day>-<month name>-<year>",
		"<year>.<month>.<day>", "<year><sixty><sixty>", "<year>-<month name>-<day>", "Tue <month name> <day> <year>", "<year>.<small>"},
	"year":       {"20<sixty>", "20<sixty>", "19<sixty>", "<sixty>", "<small>"},
	"month name": strings.Fields("Jan february MAR sept December"),
	"clock text": {"<hour>:<sixty>", "<hour>:<sixty>:<sixty><fraction><fraction>", "<hour>:<sixty>:<sixty><fraction>", "<month>:<sixty> pm ", "<hour>:<sixty>AM ", "<hour><sixty><sixty>"},
	"zone text":  {"", "", "Z", "<sign><month>", " <sign><hour>:<sixty>", "<sign><hour><sixty>", " <zone>"},
	"jumble":     {"<piece><gap><piece>", "<piece><gap><piece><gap><piece>", "<date text><gap><piece>", "<piece><gap><jumble>"},
	"piece":      {"<year>", "<month>", "<day>", "<month name>", "<clock text>", "<date text>", "<zone text>", "am", "bc", "mon"},
	"gap":        {" ", " ", " ", "-", "/", ", ", ".", ":", ""},
	"span text": {"<span part>", "<span part> <span part>", "<span part> <span part> <span part>", "@ <span part> ago",
		"P<signed>Y<factor>M<factor>DT<factor>H<signed>M<factor>S", "P<factor>W", "PT<hour>:<sixty>:<sixty>", "P<small>-<month>-<day>"},
	"span part": {"<factor> <unit>", "<factor> <short unit>", "<signed><short unit>", "<signed>-<month>", "<signed>:<sixty>", "<signed>:<sixty>:<sixty><fraction>", "<factor>"},
	"fields":    {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND(1)", "YEAR TO MONTH", "DAY TO HOUR", "DAY TO SECOND", "HOUR TO MINUTE", "MINUTE TO SECOND"},

	"formats": {"<pattern>", "<pattern><gap><pattern>", "YYYY<gap><pattern><gap><pattern>", "<pattern><gap><formats>"},
	"pattern": strings.Fields(`<plain> <plain> <plain> <plain> <plain> <plain>th FM<rare> <rare> <rare> <rare> <rare> <rare>TH "at" FX`),
	"rare": strings.Fields(`Y,YYY YYY Y CC BC a.d. IYY IY I IDDD Q RM rm MONTH Month mon WW W J DAY Day dy D am P.M. SSSS FF1 FF4 TZH TZM TZ OF
		TMMonth`),
	"span pattern": strings.Fields("YYYY YY Y,YYY CC Q MM RM WW W DDD DDth HH24 HH12 am MI SS SSSS MS US Mon"),
	"plain format": {"<plain><gap><plain><gap>FM<plain>"},
	"plain":        strings.Fields("YYYY YY IYYY IW ID MM Mon Dy DDD DD HH24 HH12 AM MI SS MS US"),
}

type timeMaker struct {
	*rand.Rand
	grammar map[string][]string
	zone    *time.Location
	format  string
}

var grammarName = regexp.MustCompile(`<[a-z][a-z ]*>`)

func (m *timeMaker) expand(text string) string {
	return grammarName.ReplaceAllStringFunc(text, func(name string) string {
		if choices := m.grammar[strings.Trim(name, "<>")]; choices != nil {
			return m.expand(choices[m.IntN(len(choices))])
		}
		return m.value(name)
	})
}

func (m *timeMaker) value(name string) string {
	switch name {
	case "<format>":
		m.format = m.expand("<formats>")
		return m.format
	case "<same format>":
		return m.format
	case "<small>":
		return fmt.Sprint(m.IntN(1 << m.IntN(10)))
	case "<month>":
		return fmt.Sprint(1 + m.IntN(12))
	case "<day>":
		return fmt.Sprint(1 + m.IntN(31))
	case "<hour>":
		return fmt.Sprintf("%02d", m.IntN(24))
	case "<sixty>":
		return fmt.Sprintf("%02d", m.IntN(1+m.IntN(60)))
	}
	at := time.Unix(m.Int64N(55*365*86400), 1000*m.Int64N(1e6))
	switch _, change := at.In(m.zone).ZoneBounds(); m.IntN(8) {
	case 0:
		return at.UTC().AddDate(-1969, 0, 0).Format("2006-01-02 15:04:05.999999 BC")
	case 1:
		at = at.AddDate(m.IntN(2000)-1000, 0, 0)
	case 2, 3, 4, 5:
		if !change.IsZero() {
			at = change.Add(time.Duration(m.IntN(3)-1)*24*time.Hour + time.Duration(m.IntN(17)-8)*15*time.Minute)
		}
	}
	return at.UTC().Format("2006-01-02 15:04:05.999999")
}

// TestRandomTimes compares input, arithmetic and formats with PostgreSQL's, most of all around changes of the clocks.
func TestRandomTimes(t *testing.T) {
	t.Parallel()
	postgres := emptyDatabase(t, testenv.Postgres(t))
	weft := must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "", nil))(t)
	zones := []string{"UTC", "America/New_York", "Australia/Lord_Howe", "America/Havana", "Europe/London"}
	m, failures := &timeMaker{Rand: rand.New(rand.NewPCG(*timeSeed, 0)), grammar: timeGrammar}, 0
	for _, zone := range zones {
		m.zone = must.Checked(time.LoadLocation(zone))(t)
		statement := "SET TimeZone = '" + zone + "'"
		for range *timeCases / len(zones) {
			if want, got := outcomeOf(t, postgres, statement, false), outcomeOf(t, weft, statement, false); !want.matches(got, false) {
				t.Errorf("seed %d, in %s: %s\n-- Weft\n%s\n-- PostgreSQL\n%s", *timeSeed, zone, statement, got, want)
				if failures++; failures > *timeCases/50 {
					t.FailNow()
				}
			}
			statement = m.expand("SELECT <expression> AS x")
		}
	}
}

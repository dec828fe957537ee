package settings

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

const errZone = advice("Give a name such as UTC or Europe/Paris, or hours east of Greenwich such as -8.")

const maxOffsetMinutes = 15 * 60

// posixZone matches UTC+3, GMT-05:30, +05:30 and <-08>+08, whose offsets count west of Greenwich.
var posixZone = regexp.MustCompile(`^(?i:UTC|GMT|<[-+\d:]+>)?([+-]?)(\d{1,2})(?::([0-5]\d))?$`)

// checkZone returns the name that PostgreSQL would show.
func checkZone(s Session, value string) (string, error) {
	if hours, err := strconv.ParseFloat(value, 64); err == nil && math.Abs(hours*60) <= maxOffsetMinutes {
		minutes := int(math.Round(hours * 60))
		return fmt.Sprintf("<%s>%s", spellOffset(minutes), spellOffset(-minutes)), nil
	}
	if zoneNamed(value) != nil {
		return value, nil
	}
	// Go matches a zone's name exactly; PostgreSQL and DuckDB match it in any case.
	rows, err := s.Conn.All(context.Background(), "SELECT name FROM pg_timezone_names() WHERE lower(name) = "+types.QuoteText(strings.ToLower(value)))
	if err == nil && len(rows) > 0 && zoneNamed(rows[0][0].(string)) != nil {
		return rows[0][0].(string), nil
	}
	return "", errZone
}

func spellOffset(minutes int) string {
	sign := "+"
	if minutes < 0 {
		sign, minutes = "-", -minutes
	}
	return strings.TrimSuffix(fmt.Sprintf("%s%02d:%02d", sign, minutes/60, minutes%60), ":00")
}

// loadedZones maps a name to its *time.Location, which is slow to load.
var loadedZones sync.Map

// zoneNamed returns nil for a name that is not known. The zone's own name is one that DuckDB knows.
func zoneNamed(name string) *time.Location {
	if parts := posixZone.FindStringSubmatch(name); parts != nil {
		hours, _ := strconv.Atoi(parts[2])
		minutes, _ := strconv.Atoi(parts[3])
		if minutes += 60 * hours; parts[1] != "-" {
			minutes = -minutes
		}
		return fixedZone(minutes)
	}
	if known, ok := loadedZones.Load(name); ok {
		return known.(*time.Location)
	}
	if name == "" || name == "Local" {
		return nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	loadedZones.Store(name, zone)
	return zone
}

func fixedZone(minutesEast int) *time.Location {
	if minutesEast < -maxOffsetMinutes || minutesEast > maxOffsetMinutes {
		return nil
	}
	if minutesEast%60 == 0 {
		return zoneNamed(fmt.Sprintf("Etc/GMT%+d", -minutesEast/60))
	}
	return time.FixedZone("GMT"+spellOffset(minutesEast), 60*minutesEast)
}

// ZoneName returns the standard name of a zone that is spelled in any way that SET TimeZone takes, if it has one.
func ZoneName(s Session, value string) (string, bool) {
	name, err := checkZone(s, value)
	if err != nil {
		return "", false
	}
	zone, err := time.LoadLocation(zoneNamed(name).String())
	return zone.String(), err == nil
}

// BadZone is the error for values whose zone DuckDB does not take.
func (v *Values) BadZone() error {
	return errs.New(errs.InvalidParameter, "invalid value for parameter \"TimeZone\": %q", v.Get("timezone")).WithHint("%s", errZone)
}

package pgtime

import (
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/errs"
)

// Offset is how far a zone's clocks are ahead of UTC at an instant, in microseconds.
func Offset(at int64, zone *time.Location) int64 {
	return offsetAtSecond(wholeSeconds(at), zone) * Second
}

func wholeSeconds(at int64) int64 {
	seconds, _ := Split(at, Second)
	return seconds
}

func offsetAtSecond(seconds int64, zone *time.Location) int64 {
	_, offset := time.Unix(seconds, 0).In(zone).Zone()
	return int64(offset)
}

// wallOffset takes a time that the clocks show twice to be the later, and reads one that they skip by the offset before.
func wallOffset(wall int64, zone *time.Location) int64 {
	seconds := wholeSeconds(wall)
	before, after := offsetAtSecond(seconds-secondsPerDay, zone), offsetAtSecond(seconds+secondsPerDay, zone)
	if before == after || offsetAtSecond(seconds-after, zone) == after {
		return after * Second
	}
	return before * Second
}

// Wall is what a zone's clocks show at an instant.
func Wall(at int64, zone *time.Location) int64 {
	if IsInfinite(at) {
		return at
	}
	return at + Offset(at, zone)
}

// Instant is when a zone's clocks show a time.
func Instant(wall int64, zone *time.Location) (int64, error) {
	return Shift(wall, -wallOffset(wall, zone))
}

// IsFixed reports whether a zone's clocks have never changed.
func IsFixed(zone *time.Location) bool {
	start, end := time.Unix(0, 0).In(zone).ZoneBounds()
	return end.IsZero() && (start.IsZero() || start.Year() < 0)
}

// Zone reads an abbreviation, a name or a POSIX rule, in any case.
func Zone(name string) (*time.Location, error) {
	lower := strings.ToLower(name)
	if zone := abbreviated(lower); zone != nil {
		return zone, nil
	}
	if zone := namedZone(lower); zone != nil {
		return zone, nil
	}
	return nil, unknownZone(name)
}

func unknownZone(name string) error {
	return errs.New(errs.InvalidParameter, "time zone %q not recognized", name).WithHint("Give a name such as UTC or Europe/Paris.")
}

var (
	// loaded maps a name in lower case to its zone. Only the names in the zone database get here.
	loaded   sync.Map
	nameForm = regexp.MustCompile(`^[a-z][-+\w]{0,30}(/[a-z][-+\w]{0,30}){0,2}$`)
	word     = regexp.MustCompile(`[a-z]+`)
)

// oddWords are those in zones' names that do not just begin with a capital.
var oddWords = func() map[string]string {
	words := map[string]string{}
	for w := range strings.FieldsSeq(`US GMT UTC UCT GB ACT NSW LHI IN au es of McMurdo DumontDUrville ComodRivadavia DeNoronha EasterIsland BajaNorte BajaSur`) {
		words[strings.ToLower(w)] = w
	}
	return words
}()

func capitalize(w string) string {
	if odd, ok := oddWords[w]; ok {
		return odd
	}
	return strings.ToUpper(w[:1]) + w[1:]
}

// namedZone takes lower case, and returns nil for a name that is not known.
func namedZone(name string) *time.Location {
	if known, ok := loaded.Load(name); ok {
		return known.(*time.Location)
	}
	if nameForm.MatchString(name) && name != "local" {
		for _, spelling := range []string{word.ReplaceAllStringFunc(name, capitalize), strings.ToUpper(name)} {
			if zone, err := time.LoadLocation(spelling); err == nil {
				loaded.Store(name, zone)
				return zone
			}
		}
	}
	return posixZone(name)
}

var posixForm = regexp.MustCompile(`^(?:<[^>]*>|[^-+,\d<]*)(([-+]?)(\d{1,3})(?::([0-5]?\d)(?::([0-5]?\d))?)?)(?:(<[^>]+>|[^-+,\d:<]+)(.*))?$`)

// posixZone reads UTC+3 and CET-1CEST,M3.5.0,M10.5.0/3, whose offsets count west of Greenwich.
func posixZone(name string) *time.Location {
	parts := posixForm.FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	east := 0
	for _, digits := range parts[3:6] {
		n, _ := strconv.Atoi(digits)
		east = east*60 + n
	}
	if east >= 7*secondsPerDay {
		return nil
	}
	if parts[2] != "-" {
		east = -east
	}
	if parts[6] == "" {
		return time.FixedZone("", east)
	}
	if zone := ruledZone("STD"+parts[1]+"DST"+strings.ToUpper(parts[7]), east); zone != nil && !IsFixed(zone) {
		return zone
	}
	return nil
}

// ruledZone wraps a POSIX rule in the smallest zone file (RFC 8536), which is the only way to give one to package time.
func ruledZone(rule string, east int) *time.Location {
	block := append([]byte("TZif2"), make([]byte, 15)...)
	for _, n := range []int{0, 0, 0, 0, 1, 1, east} {
		block = binary.BigEndian.AppendUint32(block, uint32(n))
	}
	block = append(block, 0, 0, 0)
	zone, _ := time.LoadLocationFromTZData("", []byte(string(block)+string(block)+"\n"+rule+"\n"))
	return zone
}

package engine

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/types"
)

// advice is why a value was refused, worded as the hint of the error.
type advice string

func (a advice) Error() string { return string(a) }

func anyText(_ *Session, value string) (string, error) { return value, nil }

func oneOf(allowed ...string) func(*Session, string) (string, error) {
	return func(_ *Session, value string) (string, error) {
		if value = strings.ToLower(value); slices.Contains(allowed, value) {
			return value, nil
		}
		return "", advice("Available values: " + strings.Join(allowed, ", ") + ".")
	}
}

func integerIn(low, high int) func(*Session, string) (string, error) {
	return func(_ *Session, value string) (string, error) {
		if n, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && low <= n && n <= high {
			return strconv.Itoa(n), nil
		}
		return "", advice(fmt.Sprintf("Give a whole number from %d to %d.", low, high))
	}
}

func parseBool(value string) (on, ok bool) {
	value = strings.ToLower(value)
	on = slices.Contains([]string{"on", "true", "yes", "1", "t", "y"}, value)
	return on, on || slices.Contains([]string{"off", "false", "no", "0", "f", "n"}, value)
}

func checkBool(_ *Session, value string) (string, error) {
	switch on, ok := parseBool(value); {
	case !ok:
		return "", advice("Give on or off.")
	case on:
		return "on", nil
	}
	return "off", nil
}

func checkOn(_ *Session, value string) (string, error) {
	if on, _ := parseBool(value); !on {
		return "", advice("Only on is supported.")
	}
	return "on", nil
}

// checkEncoding takes SQL_ASCII too, which asks for no conversion; libpq sends it in the C locale.
func checkEncoding(_ *Session, value string) (string, error) {
	switch strings.NewReplacer("-", "", "_", "", "'", "").Replace(strings.ToLower(value)) {
	case "utf8", "unicode":
		return "UTF8", nil
	case "sqlascii":
		return "SQL_ASCII", nil
	}
	return "", advice("Only UTF8 is supported.")
}

func checkDateStyle(_ *Session, value string) (string, error) {
	order := "MDY"
	for part := range strings.SplitSeq(strings.ToUpper(value), ",") {
		switch part = strings.TrimSpace(part); part {
		case "ISO":
		case "MDY", "DMY", "YMD":
			order = part
		default:
			return "", advice("Only the ISO style is supported.")
		}
	}
	return "ISO, " + order, nil
}

var durationUnits = []struct {
	name string
	size time.Duration
}{{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"ms", time.Millisecond}, {"s", time.Second}, {"", time.Millisecond}}

func parseDuration(value string) (time.Duration, bool) {
	for _, unit := range durationUnits {
		if digits, ok := strings.CutSuffix(strings.TrimSpace(value), unit.name); ok {
			count, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
			millis := math.Round(count * float64(unit.size.Milliseconds()))
			return time.Duration(millis) * time.Millisecond, err == nil && 0 <= millis && millis <= math.MaxInt32
		}
	}
	return 0, false
}

func checkDuration(_ *Session, value string) (string, error) {
	d, ok := parseDuration(value)
	if !ok {
		return "", advice("Give up to 24 days, as milliseconds or with a unit: ms, s, min, h or d.")
	}
	if d == 0 {
		return "0", nil
	}
	for _, unit := range durationUnits {
		if unit.size > time.Millisecond && d%unit.size == 0 {
			return fmt.Sprint(int64(d/unit.size), unit.name), nil
		}
	}
	return fmt.Sprint(d.Milliseconds(), "ms"), nil
}

var pathEntry = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|([^\s,"]+))\s*(?:,|$)`)

func splitSearchPath(value string) (schemas []string, ok bool) {
	for strings.TrimSpace(value) != "" {
		entry := pathEntry.FindStringSubmatch(value)
		if entry == nil {
			return nil, false
		}
		schemas = append(schemas, strings.ReplaceAll(entry[1], `""`, `"`)+types.FoldName(entry[2]))
		value = value[len(entry[0]):]
	}
	return schemas, true
}

func checkSearchPath(_ *Session, value string) (string, error) {
	if _, ok := splitSearchPath(value); !ok {
		return "", advice("Give names of schemas, separated by commas.")
	}
	return value, nil
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// spellName quotes a name only if it has to, for text that people read.
func spellName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return types.QuoteName(name)
}

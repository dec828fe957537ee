package engine

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// advice is why a value was refused, worded as the hint of the error.
type advice string

func (a advice) Error() string { return string(a) }

// values are those that a setting takes.
type values struct {
	// kind and unit are as pg_settings shows them.
	kind, unit string
	// check returns a value's usual spelling. It is nil for a setting that cannot be changed.
	check func(s *Session, value string) (string, error)
}

var (
	anyText = textWhere(func(_ *Session, value string) (string, error) { return value, nil })
	onOrOff = values{kind: "bool", check: func(_ *Session, value string) (string, error) {
		on, ok := types.ParseBool(value)
		if !ok {
			return "", advice("Give on or off.")
		}
		return spellBool(on), nil
	}}
	anyCost = values{kind: "real", check: func(_ *Session, value string) (string, error) {
		cost, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil || math.IsNaN(cost) || math.IsInf(cost, 0) {
			return "", advice("Give a number.")
		}
		return strconv.FormatFloat(cost, 'g', 6, 64), nil
	}}
)

func fixed(kind string) values { return values{kind: kind} }

func textWhere(check func(*Session, string) (string, error)) values {
	return values{kind: "string", check: check}
}

func oneOf(allowed ...string) values {
	return values{kind: "enum", check: func(_ *Session, value string) (string, error) {
		if on, ok := types.ParseBool(value); ok && slices.Contains(allowed, spellBool(on)) {
			value = spellBool(on)
		}
		if i := slices.IndexFunc(allowed, func(one string) bool { return strings.EqualFold(one, value) }); i >= 0 {
			return allowed[i], nil
		}
		return "", advice("Available values: " + strings.Join(allowed, ", ") + ".")
	}}
}

func integerIn(low, high int) values {
	return values{kind: "integer", check: func(_ *Session, value string) (string, error) {
		if n, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && low <= n && n <= high {
			return strconv.Itoa(n), nil
		}
		return "", advice(fmt.Sprintf("Give a whole number from %d to %d.", low, high))
	}}
}

// always is for a switch whose other position would change answers in a way that Weft does not follow.
func always(position bool) values {
	return values{kind: "bool", check: func(_ *Session, value string) (string, error) {
		if on, ok := types.ParseBool(value); !ok || on != position {
			return "", advice("Only " + spellBool(position) + " is supported.")
		}
		return spellBool(position), nil
	}}
}

func spellBool(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// checkRole takes only the session's own user.
func checkRole(s *Session, value string) (string, error) {
	if value == s.client.User {
		return value, nil
	}
	if !slices.ContainsFunc(s.engine.listUsers(), func(u user) bool { return u.name == value }) {
		return "", errs.New(errs.InvalidParameter, "role %q does not exist", value)
	}
	return "", errs.New(errs.InsufficientPrivilege, "permission denied to set role %q", value).WithHint("Connect as that user.")
}

func checkRoleOrNone(s *Session, value string) (string, error) {
	if value == "none" {
		return value, nil
	}
	return checkRole(s, value)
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
	for part := range strings.SplitSeq(strings.ToUpper(value), ",") {
		switch strings.TrimSpace(part) {
		case "ISO", "MDY", "US", "NONEURO", "NONEUROPEAN":
		case "DMY", "YMD", "EURO", "EUROPEAN":
			return "", advice("Only the order MDY is supported. Write dates year first, or use to_date.")
		default:
			return "", advice("Only the ISO style is supported.")
		}
	}
	return "ISO, MDY", nil
}

// quantity is a whole number of some base unit, which may be written in others.
type quantity struct {
	base string
	// units go from the largest down, with their sizes in the base.
	units []unitOfMeasure
	hint  advice
}

type unitOfMeasure struct {
	name string
	size float64
}

var (
	durations = quantity{"ms", []unitOfMeasure{{"d", 864e5}, {"h", 36e5}, {"min", 6e4}, {"s", 1e3}, {"ms", 1}, {"us", 1e-3}},
		"Give up to 24 days, as milliseconds or with a unit: ms, s, min, h or d."}
	memorySizes = quantity{"kB", []unitOfMeasure{{"TB", 1 << 30}, {"GB", 1 << 20}, {"MB", 1 << 10}, {"kB", 1}, {"B", 1.0 / 1024}},
		"Give under 2TB, as kilobytes or with a unit: kB, MB, GB or TB."}
)

func (q quantity) parse(value string) (int64, bool) {
	value = strings.TrimSpace(value)
	digits := strings.TrimRightFunc(value, unicode.IsLetter)
	i := slices.IndexFunc(q.units, func(u unitOfMeasure) bool { return u.name == cmp.Or(value[len(digits):], q.base) })
	count, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if i < 0 || err != nil {
		return 0, false
	}
	count = math.RoundToEven(count * q.units[i].size)
	return int64(count), 0 <= count && count <= math.MaxInt32
}

func (q quantity) values() values {
	return values{kind: "integer", unit: q.base, check: func(_ *Session, value string) (string, error) {
		count, ok := q.parse(value)
		if !ok {
			return "", q.hint
		}
		if count == 0 {
			return "0", nil
		}
		whole := q.units[slices.IndexFunc(q.units, func(u unitOfMeasure) bool { return count%int64(u.size) == 0 })]
		return fmt.Sprint(count/int64(whole.size), whole.name), nil
	}}
}

// inBaseUnit spells a setting's value as pg_settings does, with no unit.
func (v values) inBaseUnit(value string) string {
	for _, q := range []quantity{durations, memorySizes} {
		if count, ok := q.parse(value); ok && q.base == v.unit {
			return strconv.FormatInt(count, 10)
		}
	}
	return value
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

package settings

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// advice is why a value was refused, worded as the hint of the error.
type advice string

func (a advice) Error() string { return string(a) }

// domain is the values that a setting takes.
type domain struct {
	// kind and unit are as pg_settings shows them.
	kind, unit string
	// check returns a value's usual spelling. It is nil for a setting that cannot be changed.
	check func(s Session, value string) (string, error)
}

var (
	anyText = textWhere(func(_ Session, value string) (string, error) { return value, nil })
	onOrOff = domain{kind: "bool", check: func(_ Session, value string) (string, error) {
		on, ok := types.ParseBool(value)
		if !ok {
			return "", advice("Give on or off.")
		}
		return spellBool(on), nil
	}}
	anyCost = domain{kind: "real", check: func(_ Session, value string) (string, error) {
		cost, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		if err != nil || math.IsNaN(cost) || math.IsInf(cost, 0) {
			return "", advice("Give a number.")
		}
		return strconv.FormatFloat(cost, 'g', 6, 64), nil
	}}
)

func fixed(kind string) domain { return domain{kind: kind} }

func textWhere(check func(Session, string) (string, error)) domain {
	return domain{kind: "string", check: check}
}

func oneOf(allowed ...string) domain {
	return domain{kind: "enum", check: func(_ Session, value string) (string, error) {
		if on, ok := types.ParseBool(value); ok && slices.Contains(allowed, spellBool(on)) {
			value = spellBool(on)
		}
		if i := slices.IndexFunc(allowed, func(one string) bool { return strings.EqualFold(one, value) }); i >= 0 {
			return allowed[i], nil
		}
		return "", advice("Available values: " + strings.Join(allowed, ", ") + ".")
	}}
}

func integerIn(low, high int) domain {
	return domain{kind: "integer", check: func(_ Session, value string) (string, error) {
		if n, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && low <= n && n <= high {
			return strconv.Itoa(n), nil
		}
		return "", advice(fmt.Sprintf("Give a whole number from %d to %d.", low, high))
	}}
}

// always is for a switch whose other position would change answers in a way that Weft does not follow.
func always(position bool) domain {
	return domain{kind: "bool", check: func(_ Session, value string) (string, error) {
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
func checkRole(s Session, value string) (string, error) {
	if value == s.User {
		return value, nil
	}
	if s.Users.Named(value) == nil {
		return "", errs.New(errs.InvalidParameter, "role %q does not exist", value)
	}
	return "", errs.New(errs.InsufficientPrivilege, "permission denied to set role %q", value).WithHint("Connect as that user.")
}

func checkRoleOrNone(s Session, value string) (string, error) {
	if value == "none" {
		return value, nil
	}
	return checkRole(s, value)
}

// checkEncoding takes SQL_ASCII too, which asks for no conversion; libpq sends it in the C locale.
func checkEncoding(_ Session, value string) (string, error) {
	switch strings.NewReplacer("-", "", "_", "", "'", "").Replace(strings.ToLower(value)) {
	case "utf8", "unicode":
		return "UTF8", nil
	case "sqlascii":
		return "SQL_ASCII", nil
	}
	return "", advice("Only UTF8 is supported.")
}

func checkDateStyle(_ Session, value string) (string, error) {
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

func checkSearchPath(_ Session, value string) (string, error) {
	if _, ok := splitSearchPath(value); !ok {
		return "", advice("Give names of schemas, separated by commas.")
	}
	return value, nil
}

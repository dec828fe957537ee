package text

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/types"
)

// notASCII picks the strings in which DuckDB would see letters, or clusters of characters, that locale C does not.
const notASCII = "strlen($1) <> length($1)"

// Each check on size stands within an argument. DuckDB would compute a call of constants even in a branch that no row takes.
var (
	sized    = strings.NewReplacer("most_bytes", strconv.Itoa(mostBytes), "too_long", "raise('"+errTooLong.Code+"', '"+errTooLong.Message+"')")
	repeated = sized.Replace("repeat($1, CASE WHEN strlen($1) * $2 > most_bytes THEN too_long WHEN $1 = '' AND $2 > 0 THEN 0 ELSE $2 END)")
	replaced = sized.Replace(`replace($1, CASE WHEN strlen($1) * strlen($3) <= most_bytes THEN $2
		WHEN (strlen($1) - strlen(replace($1, $2, ''))) * (strlen($3) - strlen($2)) > most_bytes * strlen($2) THEN too_long ELSE $2 END, $3)`)
	padded = sized.Replace(`($1, CASE WHEN $3 = '' AND $2 > length($1) THEN length($1)::int4
		WHEN $2 * strlen($3) > most_bytes * length($3) THEN too_long ELSE $2 END, $3)`)
)

// edits are the functions that make one string from another.
func edits() []def.Function {
	functions := []def.Function{
		folded(guarded("lower(text) text", ofText(types.FoldName), "lower($1)", notASCII)),
		folded(guarded("upper(text) text", ofText(upper), "upper($1)", notASCII)),
		def.Go("initcap(text) text", ofText(initcap)),
		guarded("reverse(text) text", ofText(reverse), "reverse($1)", notASCII),
		def.Go("translate(text, text, text) text", translate),
		def.SQL("repeat(text, int4) text", repeated),
		def.SQL("replace(text, text, text) text", replaced),
		def.SQL("lpad(text, int4, text = ' ') text", "lpad"+padded),
		def.SQL("rpad(text, int4, text = ' ') text", "rpad"+padded),
	}
	for _, name := range []string{"btrim", "ltrim", "rtrim"} {
		// Left to itself, DuckDB trims every kind of space.
		functions = append(functions, def.SQL(name+"(text) text", name+"($1, ' ')"), def.SQL(name+"(text, text) text", name+"($1, $2)"))
	}
	return functions
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func upper(s string) string {
	out := []byte(s)
	for i, c := range out {
		if isLower(c) {
			out[i] -= 'a' - 'A'
		}
	}
	return string(out)
}

func initcap(s string) string {
	out, inWord := []byte(types.FoldName(s)), false
	for i, c := range out {
		if isLower(c) && !inWord {
			out[i] -= 'a' - 'A'
		}
		inWord = isLower(c) || isDigit(c)
	}
	return string(out)
}

func reverse(s string) string {
	characters := []rune(s)
	slices.Reverse(characters)
	return string(characters)
}

func translate(args []any) (any, error) {
	from, to := []rune(args[1].(string)), []rune(args[2].(string))
	return strings.Map(func(c rune) rune {
		switch i := slices.Index(from, c); {
		case i < 0:
			return c
		case i < len(to):
			return to[i]
		}
		return -1
	}, args[0].(string)), nil
}

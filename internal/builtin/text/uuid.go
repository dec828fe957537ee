package text

import (
	"encoding/hex"
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
)

func uuids() []def.Function {
	return []def.Function{
		def.Go("cast(text) uuid", func(args []any) (any, error) { return parseUUID(args[0].(string)) }).Unless(buildUUID),
		def.SQL("cast(uuid) text", "$1::text"),
		def.SQL("volatile gen_random_uuid() uuid", "uuidv4()"),
	}
}

// uuidDigits allows a hyphen after any four digits. DuckDB would allow one anywhere.
const uuidDigits = `(?:[[:xdigit:]]{4}-?){7}[[:xdigit:]]{4}`

var (
	uuidForm        = regexp.MustCompile(`^(?:` + uuidDigits + `|\{` + uuidDigits + `\})$`)
	uuidPunctuation = strings.NewReplacer("-", "", "{", "", "}", "")
)

func parseUUID(s string) (id [16]byte, err error) {
	if !uuidForm.MatchString(s) {
		return id, errs.New(errs.InvalidText, `invalid input syntax for type uuid: "%s"`, s)
	}
	_, err = hex.Decode(id[:], []byte(uuidPunctuation.Replace(s)))
	return id, err
}

func buildUUID(c *def.Call) (def.Expr, error) {
	s, constant := c.Args[0].Text()
	if !constant {
		return guard(c, "$1::uuid", "NOT regexp_full_match($1, '"+uuidDigits+"')"), nil
	}
	id, err := parseUUID(s)
	return def.Literal(hex.EncodeToString(id[:]), c.Result), err
}

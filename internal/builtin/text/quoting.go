package text

import (
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/types"
)

// quoting are the functions that write and read pieces of SQL.
func quoting() []def.Function {
	return append(formats(),
		def.Go("quote_ident(text) text", ofText(quoteIdent)),
		def.Go("quote_literal(text) text", ofText(quoteLiteral)),
		def.Macro("quote_literal(anyelement) text", "quote_literal($1::text)"),
		def.Macro("quote_nullable(text) text", "coalesce(quote_literal($1), 'NULL')"),
		def.Macro("quote_nullable(anyelement) text", "quote_nullable($1::text)"),
		def.Go("parse_ident(str text, strict bool = true) text[]", parseIdent),
	)
}

// laterKeywords are known to the parser, which is newer than PostgreSQL 15.
var laterKeywords = regexp.MustCompile(`^(json|json_[a-z]+|merge_action|system_user)$`)

func quoteIdent(name string) string {
	if laterKeywords.MatchString(name) {
		return name
	}
	return pgcatalog.Quote(name)
}

func quoteLiteral(s string) string {
	if strings.Contains(s, `\`) {
		return "E" + types.QuoteText(strings.ReplaceAll(s, `\`, `\\`))
	}
	return types.QuoteText(s)
}

// namePart matches one name, quoted or not, and the dot after it.
var namePart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([A-Za-z_[:^ascii:]][\w$[:^ascii:]]*))\s*(\.?)`)

func parseIdent(args []any) (any, error) {
	var names []any
	for rest := args[0].(string); ; {
		part := namePart.FindStringSubmatch(rest)
		if part != nil {
			names, rest = append(names, strings.ReplaceAll(part[1], `""`, `"`)+types.FoldName(part[2])), rest[len(part[0]):]
		}
		if part == nil || part[3] == "" && rest != "" && args[1].(bool) {
			return nil, errs.New(errs.InvalidParameter, `string is not a valid identifier: "%s"`, args[0])
		}
		if part[3] == "" {
			return names, nil
		}
	}
}

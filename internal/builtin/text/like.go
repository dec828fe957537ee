package text

import (
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// likes are LIKE and ILIKE. A char(n) is matched with its padding.
func likes() []def.Function {
	functions := []def.Function{
		folded(def.Go("like_escape(text, text) text", inCharacters.likeEscape)),
		def.Go("like_escape(bytea, bytea) bytea", onBytes(inBytes.likeEscape)),
		def.Go("~~(bytea, bytea) bool", inBytes.like),
		def.Macro("!~~(bytea, bytea) bool", "NOT $1 ~~ $2"),
		def.Macro("like(text, text) bool", "$1 ~~ $2"),
		def.Macro("notlike(text, text) bool", "$1 !~~ $2"),
	}
	for _, subject := range []string{"text", "bpchar"} {
		operands := "(" + subject + ", text) bool"
		functions = append(functions,
			def.Go("~~"+operands, inCharacters.like).Unless(buildLike),
			def.Built("!~~"+operands, negation("$1 ~~ $2")),
			def.Built("~~*"+operands, buildILike),
			def.Built("!~~*"+operands, negation("$1 ~~* $2")))
	}
	return functions
}

// negation keeps a plain LIKE an operator, which the planner knows.
func negation(positive string) def.Builder {
	return func(c *def.Call) (def.Expr, error) {
		e, err := c.Lower(positive, c.Args...)
		if op := e.Node.GetAExpr(); op != nil && pgtree.LastName(op.Name) == "~~" {
			return def.Expr{Node: pgtree.Op("!~~", op.Lexpr, op.Rexpr), Type: boolType}, err
		}
		return def.Expr{Node: pgtree.Not(e.Node), Type: boolType}, err
	}
}

// buildILike does not use DuckDB's, which knows the cases of all alphabets.
func buildILike(c *def.Call) (def.Expr, error) {
	return c.Lower("lower($1) ~~ lower($2)", def.Held(c.Args[0], textType), c.Args[1])
}

func buildLike(c *def.Call) (def.Expr, error) {
	const escaped = `like_escape($1, $2, '\')`
	pattern, constant := c.Args[1].Text()
	if !constant {
		return guard(c, escaped, `suffix($2, '\')`), nil
	}
	if !strings.Contains(pattern, `\`) {
		return c.SQL("$1 ~~ $2", boolType, c.Args[0], literal(pattern, textType)), nil
	}
	if trailing := len(pattern) - len(strings.TrimRight(pattern, `\`)); trailing%2 == 1 {
		return def.Expr{}, nil
	}
	prefix, rest := likePrefix(pattern)
	template := "starts_with($1, $3) AND " + escaped
	switch {
	case rest == "":
		template = "$1 = $3"
	case rest == "%":
		template = "starts_with($1, $3)"
	case prefix == "":
		template = escaped
	}
	return c.SQL(template, boolType, c.Args[0], c.Args[1], literal(prefix, textType)), nil
}

// likePrefix splits a pattern at its first wildcard, and drops the escapes before that.
func likePrefix(pattern string) (prefix, rest string) {
	var plain []byte
	for ; pattern != "" && pattern[0] != '%' && pattern[0] != '_'; pattern = pattern[1:] {
		pattern = strings.TrimPrefix(pattern, `\`)
		plain = append(plain, pattern[0])
	}
	return string(plain), pattern
}

// like goes back only to the last %, which is enough. A backslash at the end is an error only if the match gets there.
func (u unit) like(args []any) (any, error) {
	s, pattern := stringOf(args[0]), stringOf(args[1])
	var retry, afterPercent string
	for s != "" {
		switch plain := strings.TrimPrefix(pattern, `\`); {
		case pattern == `\`:
			return nil, errs.New(errs.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
		case strings.HasPrefix(pattern, "%"):
			pattern = pattern[1:]
			retry, afterPercent = s, pattern
		case strings.HasPrefix(pattern, "_"):
			s, pattern = s[u.offset(s, 1):], pattern[1:]
		case plain != "" && plain[0] == s[0]:
			s, pattern = s[1:], plain[1:]
		case retry == "":
			return false, nil
		default:
			retry = retry[u.offset(retry, 1):]
			s, pattern = retry, afterPercent
		}
	}
	return strings.Trim(pattern, "%") == "", nil
}

func (u unit) checkEscape(escape string) error {
	if u.length(escape) > 1 {
		return errs.New(errs.InvalidEscapeSequence, "invalid escape string").WithHint("Give one character after ESCAPE, or none.")
	}
	return nil
}

// likeEscape respells a pattern to have a backslash as its escape.
func (u unit) likeEscape(args []any) (any, error) {
	pattern, escape := stringOf(args[0]), stringOf(args[1])
	var out strings.Builder
	for escaped := false; pattern != ""; {
		c := pattern[:u.offset(pattern, 1)]
		pattern = pattern[len(c):]
		if !escaped && (c == escape || c == `\`) {
			out.WriteByte('\\')
		}
		if escaped = !escaped && c == escape; !escaped {
			out.WriteString(c)
		}
	}
	return out.String(), u.checkEscape(escape)
}

package text

import (
	"strings"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/lru"
	"github.com/weftdb/weft/internal/regex"
)

// regexFunction describes a function of a text and a regular expression, which are its first two parameters.
type regexFunction struct {
	name, result string
	// more names the other parameters, of which a call needs so many.
	more   string
	needed int
	// repeats is set if the flag g is allowed.
	repeats bool
	inGo    func(*search) (any, error)
	// native, which may be nil or return no Node, has DuckDB do the work for a constant pattern.
	native func(*nativeSearch) def.Expr
}

var regexFunctions = []regexFunction{
	{name: "regexp_like", result: "bool", more: "flags", inGo: (*search).matches, native: (*nativeSearch).matches},
	{name: "substring", result: "text", inGo: (*search).firstGroup, native: (*nativeSearch).firstGroup},
	{name: "regexp_match", result: "text[]", more: "flags", inGo: (*search).groups, native: (*nativeSearch).groups},
	{name: "regexp_matches", result: "setof text[]", more: "flags", repeats: true, inGo: (*search).allGroups},
	{name: "regexp_count", result: "int4", more: "start flags", inGo: (*search).count, native: (*nativeSearch).count},
	{name: "regexp_instr", result: "int4", more: "start n endoption flags subexpr", inGo: (*search).position},
	{name: "regexp_substr", result: "text", more: "start n flags subexpr", inGo: (*search).substring, native: (*nativeSearch).substring},
	{name: "regexp_split_to_array", result: "text[]", more: "flags", inGo: (*search).split},
	{name: "regexp_split_to_table", result: "setof text", more: "flags", inGo: (*search).split},
	{name: "regexp_replace", result: "text", more: "replacement flags", needed: 1, repeats: true, inGo: (*search).replace, native: (*nativeSearch).replace},
	{name: "regexp_replace", result: "text", more: "replacement start n flags", needed: 2, repeats: true, inGo: (*search).replace},
}

func regexes() (functions []def.Function) {
	for _, f := range regexFunctions {
		more := strings.Fields(f.more)
		for count := f.needed; count <= len(more); count++ {
			functions = append(functions, f.overload(more[:count]))
		}
	}
	for _, subject := range []string{"text", "bpchar"} {
		for _, op := range []string{"~", "~*", "!~", "!~*"} {
			test := "regexp_like($1, $2)"
			if strings.HasSuffix(op, "*") {
				test = "regexp_like($1, $2, 'i')"
			}
			if strings.HasPrefix(op, "!") {
				test = "NOT " + test
			}
			// A char(n) is matched with its padding.
			functions = append(functions, def.Built(op+"("+subject+", text) bool", func(c *def.Call) (def.Expr, error) {
				return c.Lower(test, def.Held(c.Args[0], textType), c.Args[1])
			}))
		}
	}
	return functions
}

func (f regexFunction) overload(more []string) def.Function {
	signature := f.name + "(text, text"
	for _, name := range more {
		if name == "flags" || name == "replacement" {
			signature += ", text"
		} else {
			signature += ", int4"
		}
	}
	return def.Go(signature+") "+f.result, func(args []any) (any, error) {
		s, err := f.read(more, args)
		if err != nil {
			return nil, err
		}
		return f.inGo(&s)
	}).Unless(func(c *def.Call) (def.Expr, error) { return f.build(c, more) })
}

// search is the arguments of a call.
type search struct {
	*regex.Regex
	text, replacement string
	// from is the byte to begin at, which may be past the end.
	from int
	// nth counts matches from 1. It is 0 for all of them.
	nth, group int
	// pastEnd asks for the position after a match.
	pastEnd bool
}

func (f regexFunction) read(more []string, args []any) (s search, err error) {
	s.text, s.nth = args[0].(string), 1
	flags, counted := "", false
	for i, name := range more {
		n, _ := args[2+i].(int64)
		least := int64(0)
		switch name {
		case "flags":
			flags = args[2+i].(string)
		case "replacement":
			s.replacement = args[2+i].(string)
		case "start":
			if s.from, least = inCharacters.offset(s.text, int(n)-1), 1; int(n)-1 > inCharacters.length(s.text) {
				s.from++
			}
		case "n":
			if s.nth, counted = int(n), true; !f.repeats {
				least = 1
			}
		case "endoption":
			s.pastEnd = n == 1
		case "subexpr":
			s.group = int(n)
		}
		if n < least || name == "endoption" && n > 1 {
			return s, errs.New(errs.InvalidParameter, `invalid value for parameter "%s": %d`, name, n)
		}
	}
	var options regex.Options
	for _, letter := range flags {
		switch {
		case letter == 'g' && !f.repeats:
			return s, errs.New(errs.InvalidParameter, `%s() does not support the "global" option`, f.name)
		case letter == 'g' && !counted:
			s.nth = 0
		case letter != 'g' && !options.Set(letter):
			return s, errs.New(errs.InvalidParameter, `invalid regular expression option: "%c"`, letter)
		}
	}
	s.Regex, err = compiled.Get(patternKey{args[1].(string), options}, patternKey.compile)
	return s, err
}

type patternKey struct {
	pattern string
	options regex.Options
}

var compiled lru.Memo[patternKey, *regex.Regex]

func (k patternKey) compile() (*regex.Regex, error) { return regex.Compile(k.pattern, k.options) }

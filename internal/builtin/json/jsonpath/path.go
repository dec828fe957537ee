// Package jsonpath is the SQL/JSON path language, but for the methods datetime and keyvalue.
package jsonpath

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/lru"
	"github.com/weftdb/weft/internal/regex"
)

// Path is a parsed path. It is safe for concurrent use.
type Path struct {
	strict bool
	first  *node
}

// A node's op is one of these, or an operator, an accessor or a method as it is written.
const (
	opLiteral  = "literal"
	opVariable = "variable"
	opKey      = "key"
	opMethod   = "method"
	opSign     = "sign"
	opIndexes  = "[]"
)

// node is one step, which hands each of its results to the next.
type node struct {
	op string
	// text is the name of a key, a variable or a method, a sign, or the flags of a pattern.
	text  string
	value doc.Value
	// args are the operands. Those of subscripts come in pairs, of which the second is nil for a lone index.
	args    []*node
	levels  [2]int
	pattern *regex.Regex
	next    *node
}

// lastLevel is "last" among the levels of .**.
const lastLevel = math.MaxInt32

// ranks lists the operators from the loosest to the tightest.
var ranks = [][]string{{"||"}, {"&&"}, {"==", "!=", "<", "<=", ">", ">=", "starts with"}, {"+", "-"}, {"*", "/", "%"}, {opSign}}

const comparisonRank, signRank = 2, 5

func (n *node) rank() int {
	if rank := slices.IndexFunc(ranks, func(ops []string) bool { return slices.Contains(ops, n.op) }); rank >= 0 {
		return rank
	}
	return len(ranks)
}

func (n *node) isTest() bool {
	return n.rank() <= comparisonRank || n.op == "!" || n.op == "exists" || n.op == "is unknown" || n.op == "like_regex"
}

var recent lru.Memo[string, *Path]

// Parse reads a path. Recent ones are remembered, since a query gives the same for every row.
func Parse(text string) (*Path, error) { return recent.Get(text, parse) }

// String is the path as PostgreSQL prints it.
func (p *Path) String() string {
	if p.strict {
		return "strict " + p.first.spell(true)
	}
	return p.first.spell(true)
}

// spell writes a node and those after it. An operation is put in parentheses if asked, or if steps follow.
func (n *node) spell(enclose bool) string {
	var text strings.Builder
	for ; n != nil; n = n.next {
		isOperation := n.rank() < len(ranks) || n.op == "like_regex"
		if isOperation && enclose || n.next != nil && (isOperation || n.isTest() || n.value.Kind == doc.Number) {
			text.WriteString("(" + n.spellOwn() + ")")
		} else {
			text.WriteString(n.spellOwn())
		}
	}
	return text.String()
}

func (n *node) spellOwn() string {
	operand := func(i int) string { return n.args[i].spell(n.args[i].rank() <= n.rank()) }
	switch n.op {
	case opLiteral:
		return n.value.String()
	case opVariable:
		return "$" + doc.Quote(n.text)
	case opKey:
		return "." + doc.Quote(n.text)
	case opMethod:
		return "." + n.text + "()"
	case opSign:
		return n.text + operand(0)
	case "?", "!":
		return n.op + "(" + n.args[0].spell(false) + ")"
	case "exists":
		return "exists (" + n.args[0].spell(false) + ")"
	case "is unknown":
		return "(" + n.args[0].spell(false) + ") is unknown"
	case "like_regex":
		if n.text != "" {
			return operand(0) + " like_regex " + operand(1) + " flag " + doc.Quote(n.text)
		}
	case ".**":
		return n.op + spellLevels(n.levels)
	case opIndexes:
		var subscripts []string
		for pair := range slices.Chunk(n.args, 2) {
			if subscripts = append(subscripts, pair[0].spell(false)); pair[1] != nil {
				subscripts[len(subscripts)-1] += " to " + pair[1].spell(false)
			}
		}
		return "[" + strings.Join(subscripts, ",") + "]"
	}
	if len(n.args) == 2 {
		return operand(0) + " " + n.op + " " + operand(1)
	}
	return n.op
}

func spellLevels(levels [2]int) string {
	if levels == [2]int{0, lastLevel} {
		return ""
	}
	var words []string
	for _, level := range slices.Compact(levels[:]) {
		if words = append(words, strconv.Itoa(level)); level == lastLevel {
			words[len(words)-1] = "last"
		}
	}
	return "{" + strings.Join(words, " to ") + "}"
}

package pgcatalog

import (
	"maps"
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/types"
)

// keywords are those of the parser, which names a token after each.
var keywords = sync.OnceValue(func() map[string]pg.KeywordKind {
	var words []string
	for _, token := range pg.Token_name {
		words = append(words, strings.ToLower(strings.TrimSuffix(token, "_P")))
	}
	text := strings.Join(words, " ")
	scanned, _ := pg.Scan(text)
	found := map[string]pg.KeywordKind{}
	for _, token := range scanned.GetTokens() {
		if token.KeywordKind != pg.KeywordKind_NO_KEYWORD {
			found[text[token.Start:token.End]] = token.KeywordKind
		}
	}
	return found
})

// Quote spells a name, in quotes if it needs them.
func Quote(name string) string {
	if keywords()[name] <= pg.KeywordKind_UNRESERVED_KEYWORD {
		return types.SpellName(name)
	}
	return types.QuoteName(name)
}

func quoteAll(names []string) string {
	quoted := slices.Clone(names)
	for i := range quoted {
		quoted[i] = Quote(quoted[i])
	}
	return strings.Join(quoted, ", ")
}

func listKeywords([]any) (any, error) {
	categories := map[pg.KeywordKind][2]string{
		pg.KeywordKind_UNRESERVED_KEYWORD:     {"U", "unreserved"},
		pg.KeywordKind_COL_NAME_KEYWORD:       {"C", "unreserved (cannot be function or type name)"},
		pg.KeywordKind_TYPE_FUNC_NAME_KEYWORD: {"T", "reserved (can be function or type name)"},
		pg.KeywordKind_RESERVED_KEYWORD:       {"R", "reserved"},
	}
	var rows []any
	for _, word := range slices.Sorted(maps.Keys(keywords())) {
		parsed, _ := pg.Parse("SELECT 1 " + word)
		bare := len(parsed.GetStmts()) == 1 && parsed.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Name == word
		category := categories[keywords()[word]]
		rows = append(rows, []any{word, category[0], bare, category[1], either(bare, "can be bare label", "requires AS")})
	}
	return rows, nil
}

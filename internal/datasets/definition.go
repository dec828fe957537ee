package datasets

import (
	"fmt"
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// Definition is a statement that would make the dataset again.
func Definition(m *manifest.Manifest) string {
	name := quoteName(m.Name.Name)
	if m.Name.Schema != "public" {
		name = quoteName(m.Name.Schema) + "." + name
	}
	subject := fmt.Sprintf("DATASET %s FROM %s", name, types.QuoteText(m.Source.Location))
	if m.Structure == nil {
		return "CREATE " + subject
	}

	var keys, options []string
	for _, p := range m.Structure.Partitionings {
		keys = append(keys, p.Text)
	}
	if size := m.Structure.PartitionBytes; size > 0 {
		options = append(options, fmt.Sprintf("partition_size = '%s'", spellSize(size)))
	}
	if rows := m.Structure.CellRows; rows > 0 {
		options = append(options, fmt.Sprintf("row_group_size = %d", rows))
	}
	text := "STRUCTURE " + subject + " PARTITION BY " + strings.Join(keys, ", ")
	if len(options) > 0 {
		text += " WITH (" + strings.Join(options, ", ") + ")"
	}
	if zone := m.Structure.TimeZone; zone != "" && zone != "UTC" {
		text += " /* in the time zone " + zone + " */"
	}
	return text
}

// quoteName quotes only where it must.
func quoteName(name string) string {
	if plainName.MatchString(name) {
		if scanned, err := pg.Scan(name); err == nil && scanned.GetTokens()[0].GetKeywordKind() <= pg.KeywordKind_UNRESERVED_KEYWORD {
			return name
		}
	}
	return types.QuoteName(name)
}

package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/source"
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
	if m.Source.Owned() {
		subject = fmt.Sprintf("DATASET %s AS (%s)", name, m.Source.Query)
	}
	var options []string
	if cmp.Or(m.Source.Format, source.Parquet) != source.Parquet {
		options = append(options, "format = "+types.QuoteText(m.Source.Format))
	}
	if len(m.Source.Types) > 0 {
		options = append(options, "types = "+types.QuoteText(spellTypes(m.Source.Types)))
	}
	for _, name := range slices.Sorted(maps.Keys(m.Source.Options)) {
		options = append(options, quoteName(name)+" = "+types.QuoteText(m.Source.Options[name]))
	}
	if m.Structure == nil {
		return "CREATE " + subject + withClause(options)
	}

	if size := m.Structure.PartitionBytes; size > 0 {
		options = append(options, fmt.Sprintf("partition_size = '%s'", spellSize(size)))
	}
	if rows := m.Structure.CellRows; rows > 0 {
		options = append(options, fmt.Sprintf("row_group_size = %d", rows))
	}
	if grain := m.Structure.TimeGrain; grain != "" {
		options = append(options, "time_grain = "+types.QuoteText(grain))
	}
	if zone := m.Structure.CalendarZone; zone != "" && zone != cmp.Or(m.Structure.TimeZone, "UTC") {
		options = append(options, "time_zone = "+types.QuoteText(zone))
	}
	text := "STRUCTURE " + subject + " PARTITION BY " + spellKeys(m.Structure.Partitionings)
	if entries := m.Structure.Entries; len(entries) > 0 {
		text += " SUMMARIZE BY " + spellKeys(entries)
	}
	text += withClause(options)
	if zone := m.Structure.TimeZone; zone != "" && zone != "UTC" {
		text += " /* in the time zone " + zone + " */"
	}
	return text
}

func withClause(options []string) string {
	if len(options) == 0 {
		return ""
	}
	return " WITH (" + strings.Join(options, ", ") + ")"
}

func spellKeys(keys []manifest.Partitioning) string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = key.Text
	}
	return strings.Join(texts, ", ")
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

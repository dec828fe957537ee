package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/types"
)

// Definition is a statement that would make the dataset again.
func Definition(m *manifest.Manifest) string {
	name := spellDataset(m.Name)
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
		options = append(options, pgcatalog.Quote(name)+" = "+types.QuoteText(m.Source.Options[name]))
	}
	if m.Structure == nil {
		return "CREATE " + subject + withClause(options)
	}

	text := "STRUCTURE " + subject + structureClauses(m.Structure, cmp.Or(m.Structure.TimeZone, "UTC"), options)
	if zone := m.Structure.TimeZone; zone != "" && zone != "UTC" {
		text += " /* in the time zone " + zone + " */"
	}
	return text
}

// KeyOptions are a dataset's keys in the form of a table's storage parameters. psql prints those and other tools do not act on them,
// as they would on a partitioned table.
func KeyOptions(m *manifest.Manifest) []string {
	if m.Structure == nil {
		return nil
	}
	options := []string{"partition_by=" + spellKeys(m.Structure.Partitionings)}
	if len(m.Structure.Entries) > 0 {
		options = append(options, "summarize_by="+spellKeys(m.Structure.Entries))
	}
	return options
}

// Restructuring is the statement that gives a dataset a structure, in a connection of some time zone.
func Restructuring(name manifest.Name, s *manifest.Structure, zone string) string {
	return "STRUCTURE DATASET " + spellDataset(name) + structureClauses(s, zone, nil)
}

// Indexing is the statement that gives a dataset an index with no name.
func Indexing(name manifest.Name, index *manifest.Index) string {
	var keys, included []string
	for _, key := range index.Keys {
		keys = append(keys, pgcatalog.Quote(key.Column))
	}
	for _, column := range index.Include {
		included = append(included, pgcatalog.Quote(column))
	}
	text := fmt.Sprintf("CREATE INDEX ON %s (%s)", spellDataset(name), strings.Join(keys, ", "))
	if len(included) > 0 {
		text += " INCLUDE (" + strings.Join(included, ", ") + ")"
	}
	return text
}

func spellDataset(name manifest.Name) string {
	if name.Schema == "public" {
		return pgcatalog.Quote(name.Name)
	}
	return pgcatalog.Quote(name.Schema) + "." + pgcatalog.Quote(name.Name)
}

// structureClauses leaves out time_zone if it is the one that the statement runs in.
func structureClauses(s *manifest.Structure, zone string, options []string) string {
	if s.PartitionBytes > 0 {
		options = append(options, fmt.Sprintf("partition_size = '%s'", spellSize(s.PartitionBytes)))
	}
	if s.CellRows > 0 {
		options = append(options, fmt.Sprintf("row_group_size = %d", s.CellRows))
	}
	if s.TimeGrain != "" {
		options = append(options, "time_grain = "+types.QuoteText(s.TimeGrain))
	}
	if s.CalendarZone != "" && s.CalendarZone != zone {
		options = append(options, "time_zone = "+types.QuoteText(s.CalendarZone))
	}
	text := " PARTITION BY " + spellKeys(s.Partitionings)
	if len(s.Entries) > 0 {
		text += " SUMMARIZE BY " + spellKeys(s.Entries)
	}
	return text + withClause(options)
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

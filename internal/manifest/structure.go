package manifest

import (
	"fmt"

	"github.com/weftdb/weft/internal/types"
)

// Structure is what STRUCTURE was asked for.
type Structure struct {
	Partitionings []Partitioning `json:"partitionings"`
	// Entries are those of SUMMARIZE BY. The fields of one make combinations of values, not a curve.
	Entries []Partitioning `json:"entries,omitempty"`
	// TimeField is the field that slices split by calendar unit, if there is one.
	TimeField *int `json:"time_field,omitempty"`
	// TimeGrain is empty where Weft chooses. CalendarZone is set if the time field is an instant.
	TimeGrain    string `json:"time_grain,omitempty"`
	CalendarZone string `json:"calendar_zone,omitempty"`
	// Derived are the keys that are not plain columns. They are summarized after the columns, but not stored.
	Derived []Derived `json:"derived,omitempty"`
	// Plugins are those whose functions the derived keys call.
	Plugins []Plugin `json:"plugins,omitempty"`
	// PartitionBytes and CellRows are 0 where Weft chooses.
	PartitionBytes int64 `json:"partition_bytes,omitempty"`
	CellRows       int64 `json:"cell_rows,omitempty"`
	// TimeZone is the one that keys were computed in, if any depends on it.
	TimeZone string `json:"time_zone,omitempty"`
}

// Partitioning is one key, or several joined by a Hilbert curve.
type Partitioning struct {
	Name string `json:"name"`
	// Text is the key as it is written in PARTITION BY.
	Text string `json:"text"`
	// Fields index Manifest.Fields.
	Fields []int `json:"fields"`
}

// Derived is a key computed from columns.
type Derived struct {
	// Text is the expression in PostgreSQL's SQL, and SQL the same in DuckDB's.
	Text string     `json:"text"`
	SQL  string     `json:"sql"`
	Type types.Type `json:"type"`
}

// Fields are what is summarized: the columns, then the derived keys, named by their text.
func (m *Manifest) Fields() []types.Column {
	fields := append([]types.Column(nil), m.Columns...)
	if m.Structure != nil {
		for _, d := range m.Structure.Derived {
			fields = append(fields, types.Column{Name: d.Text, Type: d.Type})
		}
	}
	return fields
}

// Plugin is a plugin, or one of DuckDB's extensions, in the version that computed some keys.
type Plugin struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	Extension bool   `json:"extension,omitempty"`
	// Functions are those that the keys call.
	Functions []string `json:"functions"`
}

// Kind is the name of its flag.
func (p Plugin) Kind() string {
	if p.Extension {
		return "extension"
	}
	return "plugin"
}

func (p Plugin) String() string { return fmt.Sprintf("%s %q", p.Kind(), p.Name) }

// Plugins are those that the dataset's keys need.
func (m *Manifest) Plugins() []Plugin {
	if m.Structure == nil {
		return nil
	}
	return m.Structure.Plugins
}

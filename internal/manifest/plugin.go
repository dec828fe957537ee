package manifest

import "fmt"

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

// Package addon holds what the operator adds to Weft, which is plugins and DuckDB's extensions, and gives DuckDB their functions.
package addon

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/plughost"
)

// Config is what the operator asked for.
type Config struct {
	Plugins, Extensions []string
	// Timeout is a plugin's time for one call, or 0 for the default.
	Timeout time.Duration
}

// Paths lists all the files, which hold code that Weft runs.
func (c Config) Paths() []string { return slices.Concat(c.Plugins, c.Extensions) }

// Set is the add-ons of a server or an executor. As JSON it goes to a child process, which then has just the same.
// The zero value has none.
type Set struct {
	Plugins    plughost.Set `json:"plugins,omitempty"`
	Extensions []Extension  `json:"extensions,omitempty"`
	// Provided has the functions of both.
	Provided []manifest.Plugin `json:"provided,omitempty"`
}

// Open starts the plugins and tries the extensions. Reserved, which may be nil, knows of more names that no function may take.
func Open(config Config, reserved func(name string) bool, logger *slog.Logger) (s Set, err error) {
	if len(config.Paths()) == 0 {
		return s, nil
	}
	if s.Plugins, err = plughost.StartAll(config.Plugins, config.Timeout, logger); err == nil {
		err = s.examine(config.Extensions, reserved)
	}
	if err != nil {
		s.Close()
		return Set{}, err
	}
	for _, p := range s.Provided {
		logger.Info("loaded "+p.String(), "version", p.Version, "functions", len(p.Functions))
	}
	return s, nil
}

// Close ends the plugins.
func (s Set) Close() { s.Plugins.Close() }

// Provider returns the plugin or extension that has a function, or nil.
func (s Set) Provider(function string) *manifest.Plugin {
	if i := slices.IndexFunc(s.Provided, func(p manifest.Plugin) bool { return slices.Contains(p.Functions, function) }); i >= 0 {
		return &s.Provided[i]
	}
	return nil
}

func (s Set) find(wanted manifest.Plugin) *manifest.Plugin {
	if i := slices.IndexFunc(s.Provided, func(p manifest.Plugin) bool { return p.Name == wanted.Name && p.Extension == wanted.Extension }); i >= 0 {
		return &s.Provided[i]
	}
	return nil
}

// OpenDuck opens a database in memory that has the functions. Once the extensions are in, it takes no other unsigned one.
func (s Set) OpenDuck(settings map[string]string) (*duck.DB, error) {
	if len(s.Extensions) > 0 {
		settings[allowUnsigned] = "true"
	}
	db, err := duck.Open("", settings)
	if err != nil {
		return nil, err
	}
	if err := s.addTo(db); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (s Set) addTo(db *duck.DB) error {
	conn, err := db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := s.loadExtensions(conn); err != nil {
		return err
	}
	functions, err := s.functions()
	for _, f := range functions {
		err = cmp.Or(err, conn.RegisterOutside(duck.Outside{Name: f.Name, Params: f.params, Result: f.result, Run: f.run}))
	}
	return err
}

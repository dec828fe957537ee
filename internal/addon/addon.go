// Package addon holds what the operator adds to Weft, which is plugins and DuckDB's extensions, and gives DuckDB their functions.
package addon

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/errs"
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

// Require fails unless all that a dataset's keys were computed with is here, in the same version.
func (s Set) Require(m *manifest.Manifest) (err error) {
	for _, needed := range m.Plugins() {
		err = cmp.Or(err, s.require(m, needed))
	}
	return err
}

// RequireFor is Require for only the keys that call a function.
func (s Set) RequireFor(m *manifest.Manifest, function string) error {
	for _, needed := range m.Plugins() {
		if slices.Contains(needed.Functions, function) {
			return s.require(m, needed)
		}
	}
	return nil
}

func (s Set) require(m *manifest.Manifest, needed manifest.Plugin) error {
	problem := "is not loaded"
	if loaded := s.find(needed); loaded != nil {
		lacking := slices.IndexFunc(needed.Functions, func(name string) bool { return !slices.Contains(loaded.Functions, name) })
		switch {
		case loaded.Version != needed.Version:
			problem = "is loaded in version " + loaded.Version
		case lacking >= 0:
			problem = "has lost its function " + needed.Functions[lacking]
		default:
			return nil
		}
	}
	return errs.New(errs.WrongState, "the keys of dataset %q need version %s of %s, which %s", m.Name.Name, needed.Version, needed, problem).
		WithHint("Give that version to the server and to each executor, with --%s. To move the dataset to another, run STRUCTURE again.", needed.Kind())
}

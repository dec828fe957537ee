package plughost

import (
	"log/slog"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/errs"
)

// Set is the plugins of a server or an executor.
type Set []*Plugin

// StartAll starts each program, as startPlugin does.
func StartAll(paths []string, timeout time.Duration, logger *slog.Logger) (set Set, err error) {
	for _, path := range paths {
		p, err := startPlugin(path, timeout, logger)
		if err != nil {
			set.Close()
			return nil, err
		}
		earlier := set.named(p.Name)
		if set = append(set, p); earlier != nil {
			set.Close()
			return nil, errs.New(errs.DuplicateObject, "the plugins %q and %q are both named %s", earlier.path, p.path, p.Name)
		}
	}
	if err := set.countGPUs(); err != nil {
		set.Close()
		return nil, err
	}
	return set, nil
}

// named returns a plugin, or nil.
func (s Set) named(name string) *Plugin {
	if i := slices.IndexFunc(s, func(p *Plugin) bool { return p.Name == name }); i >= 0 {
		return s[i]
	}
	return nil
}

// Close ends them all.
func (s Set) Close() {
	for _, p := range s {
		p.Close()
	}
}

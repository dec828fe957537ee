package engine

import (
	"cmp"
	"log/slog"
	"path/filepath"
	"runtime"
	"time"

	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/store"
)

const defaultCacheBytes = 10_000_000_000

// Config is how an Engine is set up. Every zero value has a default.
type Config struct {
	// Data is the folder for local state, and Store the one for manifests, layouts and summaries, or an s3:// URL.
	Data, Store string
	// Threads and MemoryBytes bound the engine and its executors together.
	Threads     int
	MemoryBytes int64
	// CacheBytes bounds the disk that holds ranges of files on S3.
	CacheBytes int64
	// PollInterval is the time between looks for other servers' commits.
	PollInterval time.Duration
	// Allow lists the files and folders that SQL may use, unless AllowAll is set.
	Allow    []string
	AllowAll bool
	// Private lists files that SQL may neither read nor write, such as a TLS key.
	Private []string
	// GatherBytes is the size above which a dataset is scattered first.
	GatherBytes int64
	// Cluster, if it has an address, runs the jobs.
	Cluster cluster.Config
	// Addons are the plugins and extensions, which the executors get too.
	Addons addon.Config
	// Password is the first user's. It wins over a stored one.
	Password string
	Logger   *slog.Logger
	// WrapStore, if set, stands between the engine and its store.
	WrapStore func(store.Store) store.Store
}

// complete fills in the defaults, but for that of memory, and makes the paths absolute.
func (c *Config) complete() (err error) {
	if c.Threads < 0 || c.MemoryBytes < 0 {
		return errs.New(errs.InvalidParameter, "threads and memory cannot be negative")
	}
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.Threads = cmp.Or(c.Threads, runtime.GOMAXPROCS(0))
	c.CacheBytes = cmp.Or(c.CacheBytes, defaultCacheBytes)
	c.PollInterval = cmp.Or(c.PollInterval, DefaultPollInterval)
	c.Data = cmp.Or(c.Data, "weft-data")
	c.Store = cmp.Or(c.Store, filepath.Join(c.Data, "store"))
	// Whoever could write to these could have Weft run any code.
	c.Private = append(c.Addons.Paths(), c.Private...)
	if len(c.Allow) == 0 {
		c.Allow = []string{"."}
	}
	locations := append([]string{c.Store}, c.Allow...)
	for i := range locations {
		if locations[i], err = absoluteLocation(locations[i]); err != nil {
			return err
		}
	}
	c.Store, c.Allow = locations[0], locations[1:]
	c.Data, err = localPath(c.Data)
	return err
}

// absoluteLocation takes a path, or an s3:// URL.
func absoluteLocation(location string) (string, error) {
	if err := locations.Check(location); err != nil || files.IsRemote(location) {
		return location, err
	}
	return filepath.Abs(location)
}

func localPath(path string) (string, error) {
	if files.IsRemote(path) {
		return "", errs.New(errs.FeatureNotSupported, "%q must be on this machine, not on S3", path).WithHint("Name a local path.")
	}
	return absoluteLocation(path)
}

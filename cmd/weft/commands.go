package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/cli"
	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/plughost"
	"github.com/weftdb/weft/pgwire"
)

// These catch a limit that lacks its unit.
const (
	leastMemory = 64_000_000
	leastCache  = 1_000_000
)

func newRootCommand(streams cli.Streams) *cobra.Command {
	streams.LogFormat = new(string)
	root := &cobra.Command{
		Use:   "weft",
		Short: "Structure Parquet datasets, and query them with any PostgreSQL client",
		Long: `Weft rewrites a Parquet dataset along up to three dimensions and summarizes every column,
so that queries read little of it or none. Start with "weft demo".`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return readVariables(cmd.Flags()) },
	}
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return errs.New(errs.InvalidParameter, "%w", err).WithHint("See %s --help.", cmd.CommandPath())
	})

	config := &engine.Config{Data: cli.DefaultData, Password: os.Getenv(cli.PasswordVariable)}
	// Executors inherit the environment, and have no use for the password.
	_ = os.Unsetenv(cli.PasswordVariable)
	flags := root.PersistentFlags()
	withVariable(flags, textValue{&config.Data}, "data", "`DIR` for local state")
	withVariable(flags, textValue{&config.Store}, "store", "`PATH` or s3:// URL for manifests, layouts and summaries; by default inside --data")
	withVariable(flags, countValue{&config.Threads}, "threads", "`N` threads for Weft and its executors together; by default all cores")
	withVariable(flags, sizeValue{&config.MemoryBytes, leastMemory}, "memory-limit", "`SIZE` for Weft and its executors together, such as 4GB; by default half the machine's")
	withVariable(flags, sizeValue{&config.CacheBytes, leastCache}, "cache-size", "`SIZE` of the cache in --data for what is read from S3; by default 10GB")
	withVariable(flags, choiceValue{streams.LogFormat, cli.LogFormats}, "log-format", "`FORMAT` of the log: text or json")
	withVariable(flags, sizeValue{&config.GatherBytes, 1}, "gather-bytes", "`SIZE` above which a dataset is scattered first").Hidden = true

	addAddonFlags(flags, &config.Addons)
	addTemporalFlags(flags, &config.Cluster)

	root.AddCommand(newDemoCommand(config, streams), newServeCommand(config, streams), newSQLCommand(config, streams), newExecutorCommand(config, streams))
	return root
}

func addAddonFlags(flags *pflag.FlagSet, config *addon.Config) {
	config.Timeout = plughost.DefaultTimeout
	withVariable(flags, appendingTo(&config.Plugins), "plugin", "`PATH` of a program that adds functions or kernels; repeatable")
	withVariable(flags, durationValue{&config.Timeout}, "plugin-timeout", "`TIME` that a plugin has for one batch of rows")
	withVariable(flags, appendingTo(&config.Extensions), "extension", "`PATH` of a DuckDB extension to load; repeatable")
}

func newDemoCommand(config *engine.Config, streams cli.Streams) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Structure a sample dataset and time some queries",
		Long: `Makes a sample dataset in weft-demo, beside the data folder, and registers it twice: as it is
(demo_source) and structured (demo_rides). Then times some queries on both.`,
		Args: noArguments("See weft demo --help."),
		RunE: func(cmd *cobra.Command, _ []string) error { return cli.Demo(cmd.Context(), *config, streams) },
	}
}

func newServeCommand(config *engine.Config, streams cli.Streams) *cobra.Command {
	on := cli.Listening{Address: cli.DefaultListen}
	on.MaxConnections, on.Stall, on.Drain = pgwire.DefaultMaxConnections, pgwire.DefaultStall, pgwire.DefaultDrain
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve PostgreSQL clients",
		Long: `Serves PostgreSQL clients until SIGINT or SIGTERM. The first user and the database are both weft.
WEFT_PASSWORD sets that user's password; with none, the server listens on loopback only.`,
		Example: "  weft serve --allow /data/lake\n  psql -h 127.0.0.1 -p 5433 -U weft weft",
		Args:    noArguments("Give each folder with its own --allow."),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(config.Allow) == 0 {
				config.Allow = []string{"."}
			}
			return cli.Serve(cmd.Context(), *config, on, streams)
		},
	}
	flags := cmd.Flags()
	withVariable(flags, textValue{&on.Address}, "listen", "`HOST:PORT` to listen on; port 0 picks a free one")
	withVariable(flags, textValue{&on.HTTP}, "http", "`HOST:PORT` at which to serve /health and /metrics")
	withVariable(flags, textValue{&on.CertFile}, "tls-cert", "PEM `FILE` with the server's certificate and its chain")
	withVariable(flags, textValue{&on.KeyFile}, "tls-key", "PEM `FILE` with that certificate's key")
	withVariable(flags, countValue{&on.MaxConnections}, "max-connections", "`N` clients at once")
	withVariable(flags, durationValue{&on.Stall}, "stall-timeout", "`TIME` after which a client that keeps a statement waiting is dropped")
	withVariable(flags, durationValue{&on.Drain}, "drain-timeout", "`TIME` that running statements get to end when the server stops")
	config.PollInterval = engine.DefaultPollInterval
	withVariable(flags, durationValue{&config.PollInterval}, "poll-interval", "`TIME` between looks for other servers' commits in the store")
	withVariable(flags, appendingTo(&config.Allow), "allow", "`PATH` or s3:// URL under which SQL may use files; repeatable; by default the working directory")
	return cmd
}

func newSQLCommand(config *engine.Config, streams cli.Streams) *cobra.Command {
	var scripts []cli.Script
	var csv bool
	cmd := &cobra.Command{
		Use:   "sql",
		Short: "Run SQL with no server",
		Long: `Runs each -c and -f in order, or else standard input, with no server and no limit on paths.
Stops with status 1 at the first error, and waits at the end for jobs that still run, unless they run under Temporal.`,
		Example: `  weft sql -c "STRUCTURE DATASET trips FROM 'trips/' PARTITION BY pickup_at, (lat, lon)"
  weft sql --csv -c "SELECT * FROM dataset_summary('trips')"`,
		Args: noArguments("Give SQL with -c, in quotes, or a file with -f."),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(scripts) == 0 {
				scripts = []cli.Script{{Path: cli.StandardInput}}
			}
			return cli.SQL(cmd.Context(), *config, scripts, csv, streams)
		},
	}
	flags := cmd.Flags()
	flags.VarP(eachValue(func(text string) { scripts = append(scripts, cli.Script{Text: text}) }), "command", "c", "`SQL` to run; repeatable")
	flags.VarP(eachValue(func(path string) { scripts = append(scripts, cli.Script{Path: path}) }), "file", "f", "`FILE` of SQL to run, or - for standard input; repeatable")
	flags.BoolVar(&csv, "csv", false, "print results as CSV")
	return cmd
}

func noArguments(hint string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return errs.New(errs.InvalidParameter, "unexpected argument %q", args[0]).WithHint("%s", hint)
		}
		return nil
	}
}

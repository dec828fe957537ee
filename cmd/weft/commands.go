package main

import (
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/cli"
	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/pgwire"
)

func newDemoCommand(config *engine.Config, streams cli.Streams) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Structure a sample dataset and time some queries",
		Long: `Makes a sample dataset in weft-demo, beside the data folder, and registers it twice: as it is
(demo_source) and structured (demo_rides). Then times some queries on both, and prints
the commands to go on with.`,
		Example: "  weft demo\n  weft demo --data /tmp/trial/weft-data",
		Args:    atMost(0, "See weft demo --help."),
		RunE:    func(cmd *cobra.Command, _ []string) error { return cli.Demo(cmd.Context(), *config, streams) },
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
		Args:    atMost(0, "Give each folder with its own --allow."),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(config.Allow) == 0 {
				config.Allow = []string{"."}
			}
			return cli.Serve(cmd.Context(), *config, on, streams)
		},
	}
	flags := cmd.Flags()
	withVariable(flags, textValue{&on.Address}, "listen HOST:PORT", "where to listen; port 0 picks a free one")
	withVariable(flags, appendingTo(&config.Allow), "allow PATH_OR_URL", "a folder or s3:// URL under which SQL may use files; repeatable; by default the working directory")
	withVariable(flags, textValue{&on.HTTP}, "http HOST:PORT", "where to serve /health and /metrics")
	withVariable(flags, textValue{&on.CertFile}, "tls-cert FILE", "the server's certificate and its chain, in PEM")
	withVariable(flags, textValue{&on.KeyFile}, "tls-key FILE", "that certificate's key, in PEM")
	withVariable(flags, countValue{&on.MaxConnections}, "max-connections N", "most clients at once")
	withVariable(flags, durationValue{&on.Stall}, "stall-timeout TIME", "how long a client may keep a statement waiting")
	withVariable(flags, durationValue{&on.Drain}, "drain-timeout TIME", "how long statements may go on once the server is stopping")
	config.PollInterval = engine.DefaultPollInterval
	withVariable(flags, durationValue{&config.PollInterval}, "poll-interval TIME", "how often to look for other servers' commits")
	return cmd
}

func newSQLCommand(config *engine.Config, streams cli.Streams) *cobra.Command {
	var scripts []cli.Script
	var csv bool
	cmd := &cobra.Command{
		Use:   "sql",
		Short: "Run SQL with no server",
		Long: `Runs each -c and -f in order, or else standard input, with no server and no limit on paths.
Stops with status 1 at the first error. At the end it waits for jobs that still run,
unless Temporal runs them.`,
		Example: `  weft sql -c "STRUCTURE DATASET trips FROM 'trips/' PARTITION BY pickup_at, (lat, lon)"
  weft sql --csv -c "SELECT * FROM dataset_summary('trips')"
  weft sql -f nightly.sql`,
		Args: atMost(0, "Give SQL with -c, in quotes, or a file with -f."),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(scripts) == 0 {
				scripts = []cli.Script{{Path: cli.StandardInput}}
			}
			return cli.SQL(cmd.Context(), *config, scripts, csv, streams)
		},
	}
	flags := cmd.Flags()
	addText := eachValue(func(text string) { scripts = append(scripts, cli.Script{Text: text}) })
	addFile := eachValue(func(path string) { scripts = append(scripts, cli.Script{Path: path}) })
	flags.VarP(flagValue{addText, "SQL"}, "command", "c", "statements to run; repeatable")
	flags.VarP(flagValue{addFile, "FILE"}, "file", "f", "a script to run, or - for standard input; repeatable")
	flags.BoolVar(&csv, "csv", false, "print results as CSV")
	return cmd
}

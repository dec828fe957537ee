package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/addon"
	"github.com/weftdb/weft/internal/cli"
	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/plughost"
)

// These catch a limit that lacks its unit.
const (
	leastMemory = 64_000_000
	leastCache  = 1_000_000
)

func newRootCommand(streams cli.Streams) *cobra.Command {
	streams.LogFormat = new(string)
	config := &engine.Config{Data: cli.DefaultData, Password: os.Getenv(cli.PasswordVariable)}
	// Executors inherit the environment, and have no use for the password.
	_ = os.Unsetenv(cli.PasswordVariable)

	root := newBareRoot(streams)
	common, addons, temporal := newFlagGroup("Folders, limits and the log"), newFlagGroup("Plugins"), newFlagGroup("Cluster")
	addCommonFlags(common.flags, config, streams.LogFormat)
	addAddonFlags(addons.flags, &config.Addons)
	addTemporalFlags(temporal.flags, &config.Cluster)
	for _, group := range []flagGroup{common, addons, temporal} {
		root.PersistentFlags().AddFlagSet(group.flags)
	}
	completeValues(root, root.PersistentFlags())

	add := func(cmd *cobra.Command, shown ...flagGroup) {
		cmd.PreRunE = func(*cobra.Command, []string) error { return readVariables(cmd.Flags()) }
		cmd.SetUsageFunc(usageWith(shown...))
		cmd.Flags().SortFlags = false
		completeValues(cmd, cmd.Flags())
		root.AddCommand(cmd)
	}
	add(newDemoCommand(config, streams), common)
	add(newServeCommand(config, streams), common, addons, temporal)
	add(newSQLCommand(config, streams), common, addons, temporal)
	add(newExecutorCommand(config, streams), temporal, common, addons)
	root.AddCommand(newCompletionCommand())
	root.SetHelpCommand(newHelpCommand())
	return root
}

func newBareRoot(streams cli.Streams) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "weft COMMAND",
		Long: `Weft rewrites a Parquet dataset along up to three dimensions and summarizes every column, so that
queries read little of it or none. Clients connect to it as to PostgreSQL.`,
		Example: `  weft demo
  weft serve --allow /data/lake
  weft sql -c "STRUCTURE DATASET trips FROM 'trips/' PARTITION BY pickup_at, (lat, lon)"
  weft executor --temporal temporal.internal:7233 --store s3://lake/weft
  source <(weft completion bash)
  weft help serve`,
		Version:           describeBuild(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		Args:              cobra.ArbitraryArgs,
		RunE: func(root *cobra.Command, args []string) error {
			if len(args) > 0 {
				return unknownCommand(root, args[0])
			}
			return root.Help()
		},
	}
	root.Flags().Bool("version", false, "print the versions of Weft, DuckDB and Go")
	root.SetVersionTemplate("weft {{.Version}}\n")
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SetUsageFunc(usageWith())
	root.SetFlagErrorFunc(explainFlagError)
	return root
}

func addCommonFlags(flags *pflag.FlagSet, config *engine.Config, logFormat *string) {
	withVariable(flags, textValue{&config.Data}, "data DIR", "where local state is kept")
	withVariable(flags, textValue{&config.Store}, "store PATH_OR_URL", "the folder or s3:// URL for manifests, layouts and summaries; by default inside --data")
	withVariable(flags, countValue{&config.Threads}, "threads N", "for Weft and its executors together; by default all cores")
	withVariable(flags, sizeValue{&config.MemoryBytes, leastMemory}, "memory-limit SIZE", "for Weft and its executors together, such as 4GB; by default half the machine's")
	withVariable(flags, sizeValue{&config.CacheBytes, leastCache}, "cache-size SIZE", "disk in --data for what queries read from S3; by default 10GB")
	withVariable(flags, choiceValue{logFormat, cli.LogFormats}, "log-format FORMAT", "text or json")
	withVariable(flags, sizeValue{&config.GatherBytes, 1}, "gather-bytes SIZE", "a larger dataset is scattered first").Hidden = true
}

func addAddonFlags(flags *pflag.FlagSet, config *addon.Config) {
	config.Timeout = plughost.DefaultTimeout
	withVariable(flags, appendingTo(&config.Plugins), "plugin PATH", "a program that adds functions or kernels; repeatable")
	withVariable(flags, durationValue{&config.Timeout}, "plugin-timeout TIME", "how long a plugin may take for one batch of rows")
	withVariable(flags, appendingTo(&config.Extensions), "extension PATH", "a DuckDB extension to load; repeatable")
}

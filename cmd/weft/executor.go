package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/cli"
	"github.com/weftdb/weft/internal/cluster"
	"github.com/weftdb/weft/internal/engine"
)

func addTemporalFlags(flags *pflag.FlagSet, config *cluster.Config) {
	config.Namespace, config.APIKey = cluster.DefaultNamespace, os.Getenv(cluster.APIKeyVariable)
	// The processes that run tasks inherit the environment, and have no use for the key.
	_ = os.Unsetenv(cluster.APIKeyVariable)
	withVariable(flags, textValue{&config.Address}, "temporal HOST:PORT", "the Temporal that hands jobs to remote executors")
	withVariable(flags, textValue{&config.Namespace}, "temporal-namespace NAME", "its namespace")
	withVariable(flags, switchValue{&config.TLS}, "temporal-tls bool", "reach Temporal over TLS; implied by an API key and by any certificate flag").NoOptDefVal = "true"
	withVariable(flags, textValue{&config.CAFile}, "temporal-ca FILE", "the authorities that vouch for Temporal, in PEM; by default the system's")
	withVariable(flags, textValue{&config.CertFile}, "temporal-cert FILE", "a client certificate for Temporal, in PEM")
	withVariable(flags, textValue{&config.KeyFile}, "temporal-key FILE", "that certificate's key, in PEM")
	withVariable(flags, textValue{&config.ServerName}, "temporal-server-name NAME", "the name in Temporal's certificate; by default its host")
	withVariable(flags, textValue{&config.APIKeyFile}, "temporal-api-key-file FILE", "an API key for Temporal, in the place of "+cluster.APIKeyVariable)
	withVariable(flags, durationValue{&config.HeartbeatTimeout}, "heartbeat-timeout TIME", "how long an executor may be silent before it counts as dead").Hidden = true
}

func newExecutorCommand(config *engine.Config, streams cli.Streams) *cobra.Command {
	var httpAddress string
	cmd := &cobra.Command{
		Use:   "executor",
		Short: "Run the tasks of jobs that Temporal hands out",
		Long: `Takes the tasks of a store's jobs from Temporal, one at a time, until SIGINT or SIGTERM. It then
hands back the task that it has. It keeps only scratch files in --data, which executors may share.`,
		Example: "  weft executor --temporal temporal.internal:7233 --store s3://lake/weft",
		Args:    atMost(0, "See weft executor --help."),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return cli.Executor(cmd.Context(), *config, httpAddress, streams)
		},
	}
	withVariable(cmd.Flags(), textValue{&httpAddress}, "http HOST:PORT", "where to serve /health and /metrics")
	return cmd
}

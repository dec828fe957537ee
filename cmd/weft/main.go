// Command weft structures Parquet datasets and serves them to PostgreSQL clients.
package main

import (
	"os"
	_ "time/tzdata" // SET TimeZone must work on a machine with no zone files.

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/cli"
)

func main() {
	executor.ServeIfChild()
	if err := newRootCommand(cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}).Execute(); err != nil {
		cli.Report(os.Stderr, err)
		os.Exit(1)
	}
}

package main

import (
	"bytes"
	"io"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/weftdb/weft/internal/cli"
	"github.com/weftdb/weft/internal/testenv/must"
)

// interpret runs a command line in this process. It is for those that never come to start an engine.
func interpret(args ...string) (o outcome) {
	var stdout, stderr bytes.Buffer
	root := newRootCommand(cli.Streams{Out: &stdout, Err: io.Discard})
	root.SetArgs(append([]string{}, args...))
	if err := root.Execute(); err != nil {
		cli.Report(&stderr, err)
		o.status = 1
	}
	o.stdout, o.stderr = stdout.String(), stderr.String()
	return o
}

func TestEachCommandHasAnExampleThatParses(t *testing.T) {
	overview := interpret("--help").stdout
	equal(t, interpret().stdout, overview)
	equal(t, interpret("help").stdout, overview)
	_, overviewExamples, _ := strings.Cut(overview, "\nExamples:\n")

	root := newRootCommand(cli.Streams{})
	root.InitDefaultHelpCmd()
	for _, cmd := range visibleCommands(root) {
		help := interpret(cmd.Name(), "--help").stdout
		equal(t, interpret("help", cmd.Name()).stdout, help)
		_, examples, _ := strings.Cut(help, "\nExamples:\n")
		contains(t, examples, cmd.CommandPath())
		contains(t, overviewExamples, cmd.CommandPath())
		for _, example := range regexp.MustCompile(`(?m)^  `+cmd.CommandPath()+`.*`).FindAllString(cmd.Example+"\n"+root.Example, -1) {
			must.Check(t, cmd.ParseFlags(strings.Fields(example)[2:]))
		}
	}
}

func TestHelpShowsOnlyTheFlagsThatMatter(t *testing.T) {
	for command, want := range map[string]string{
		"": "", "completion": "", "help": "", "demo": "--data", "sql": "--data --plugin --temporal",
		"serve": "--listen --http --data --plugin --temporal", "executor": "--http --temporal --data --plugin",
	} {
		help := interpret(strings.Fields(command + " --help")...).stdout
		shown := regexp.MustCompile(`(?m)^ {6}--(listen|http|data|plugin|temporal|gather-bytes) `).FindAllString(help, -1)
		equal(t, strings.Join(strings.Fields(strings.Join(shown, "")), " "), want)
	}
}

func TestTheVersionIsTheSameEverywhere(t *testing.T) {
	s := serve(t, t.TempDir())
	conn := s.connect()
	printed := interpret("--version").stdout
	execute(t, conn, "SET weft.dialect = 'duckdb'")
	contains(t, printed, "DuckDB "+value[string](t, conn, "SELECT library_version FROM pragma_version()"), runtime.Version())
	execute(t, conn, "RESET weft.dialect")
	version := strings.Fields(printed)[1]
	contains(t, value[string](t, conn, "SELECT version()"), "(Weft "+version+")")
	must.Check(t, conn.Close(t.Context()))
	contains(t, s.stop(syscall.SIGTERM).stderr, " version="+version)
}

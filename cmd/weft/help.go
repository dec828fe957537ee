package main

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/version"
)

const helpWidth = 100

// flagGroup is some of the flags that every command accepts, under a heading.
type flagGroup struct {
	heading string
	flags   *pflag.FlagSet
}

func newFlagGroup(heading string) flagGroup {
	flags := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	flags.SortFlags = false
	return flagGroup{heading, flags}
}

// usageWith shows a command's own flags, and of the others only the groups that matter to it.
func usageWith(groups ...flagGroup) func(*cobra.Command) error {
	return func(cmd *cobra.Command) error {
		var text strings.Builder
		section := func(heading, body string) {
			if body != "" {
				fmt.Fprintf(&text, "\n%s:\n%s\n", heading, strings.TrimRight(body, "\n"))
			}
		}
		fmt.Fprintf(&text, "Usage:\n  %s\n", cmd.UseLine())
		section("Commands", listCommands(cmd))
		section("Examples", cmd.Example)
		own := cmd.LocalNonPersistentFlags()
		own.SortFlags = false
		section("Flags", own.FlagUsagesWrapped(helpWidth))
		for _, group := range groups {
			section(group.heading, group.flags.FlagUsagesWrapped(helpWidth))
		}
		if len(groups) > 0 {
			text.WriteString("\nThe variable in brackets sets a flag that the command line leaves out.\n")
		}
		_, err := fmt.Fprint(cmd.OutOrStderr(), text.String())
		return err
	}
}

func listCommands(parent *cobra.Command) (list string) {
	for _, cmd := range visibleCommands(parent) {
		list += fmt.Sprintf("  %-12s%s\n", cmd.Name(), cmd.Short)
	}
	return list
}

func visibleCommands(parent *cobra.Command) (visible []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.Hidden {
			visible = append(visible, cmd)
		}
	}
	return visible
}

func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Describe a command and its flags",
		Example: "  weft help serve",
		Args:    atMost(1, "Name one command."),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
			for _, other := range visibleCommands(cmd.Root()) {
				if len(args) == 0 && strings.HasPrefix(other.Name(), prefix) {
					names = append(names, cobra.CompletionWithDesc(other.Name(), other.Short))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, _ := cmd.Root().Find(args)
			if len(rest) > 0 {
				return unknownCommand(cmd.Root(), rest[0])
			}
			topic.InitDefaultHelpFlag()
			return topic.Help()
		},
	}
}

func describeBuild() string {
	parts := []string{"DuckDB " + duck.Version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if commit := version.Commit(); commit != "" {
		parts = append([]string{fmt.Sprintf("commit %.12s", commit)}, parts...)
	}
	return fmt.Sprintf("%s (%s)", version.Weft(), strings.Join(parts, ", "))
}

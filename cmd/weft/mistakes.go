package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/errs"
)

// mostEdits is how far a word may be from the name that is suggested for it.
const mostEdits = 2

func atMost(count int, hint string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) > count {
			return errs.New(errs.InvalidParameter, "unexpected argument %q", args[count]).WithHint("%s", hint)
		}
		return nil
	}
}

func unknownCommand(root *cobra.Command, name string) error {
	names := []string{"--version"}
	for _, cmd := range visibleCommands(root) {
		names = append(names, cmd.Name())
	}
	refusal := errs.New(errs.InvalidParameter, "unknown command %q", name)
	if meant := nearest(name, names); meant != "" {
		return refusal.WithHint("Did you mean weft %s?", meant)
	}
	return refusal.WithHint("See weft --help.")
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if words := cmd.Flags().Args(); !cmd.HasParent() && len(words) > 0 {
		// The flag may well be right for the command that was meant.
		return unknownCommand(cmd, words[0])
	}
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) {
		return errs.New(errs.InvalidParameter, "%w", err).WithHint("See %s --help.", cmd.CommandPath())
	}
	dashes, name := "--", unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		dashes = "-"
		name, _, _ = strings.Cut(letters, "=")
	}
	return errs.New(errs.InvalidParameter, "unknown flag %q", dashes+name).WithHint("%s", adviseOnFlag(cmd, name))
}

func adviseOnFlag(cmd *cobra.Command, name string) string {
	var owners, names []string
	for _, other := range append(visibleCommands(cmd.Root()), cmd.Root()) {
		if flags := other.Flags(); flags.Lookup(name) != nil || len(name) == 1 && flags.ShorthandLookup(name) != nil {
			owners = append(owners, other.CommandPath())
		}
	}
	if len(owners) > 0 && cmd.Flags().Lookup(name) == nil {
		return "It belongs to " + strings.Join(owners, " and ") + "."
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	if meant := nearest(name, names); meant != "" {
		return "Did you mean --" + meant + "?"
	}
	return "See " + cmd.CommandPath() + " --help."
}

// nearest returns the first name that starts with a word, or else the one that is fewest edits away, or "".
// Cobra has the measure, but only for the names of commands.
func nearest(word string, names []string) string {
	if len(word) <= mostEdits {
		return ""
	}
	for edits := range mostEdits + 1 {
		among := &cobra.Command{SuggestionsMinimumDistance: edits}
		for _, name := range names {
			among.AddCommand(&cobra.Command{Use: name, Run: func(*cobra.Command, []string) {}})
		}
		if found := among.SuggestionsFor(word); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

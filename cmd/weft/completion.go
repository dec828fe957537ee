package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/errs"
)

func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the script with which a shell completes commands and flags",
		Long: `Prints the script with which a shell completes commands, flags and their values. Put the line for
your shell in its start-up file. Bash needs the package bash-completion, and zsh needs compinit.`,
		Example: `  source <(weft completion bash)    # ~/.bashrc
  source <(weft completion zsh)     # ~/.zshrc
  weft completion fish | source     # ~/.config/fish/config.fish`,
		Args:      atMost(1, "Name one shell."),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(cmd *cobra.Command, args []string) error {
			refusal := errs.New(errs.InvalidParameter, "no shell is named")
			if len(args) > 0 {
				switch root, out := cmd.Root(), cmd.OutOrStdout(); args[0] {
				case "bash":
					return root.GenBashCompletionV2(out, true)
				case "zsh":
					return root.GenZshCompletion(out)
				case "fish":
					return root.GenFishCompletion(out, true)
				}
				refusal = errs.New(errs.InvalidParameter, "unknown shell %q", args[0])
			}
			return refusal.WithHint("Give bash, zsh or fish, as in weft completion bash.")
		},
	}
}

// completeValues has shells offer what the placeholder of each of a command's flags asks for.
func completeValues(cmd *cobra.Command, flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		var choices []string
		directive := cobra.ShellCompDirectiveNoFileComp
		value, _ := flag.Value.(flagValue)
		switch value.placeholder {
		case "DIR", "PATH_OR_URL":
			directive = cobra.ShellCompDirectiveFilterDirs
		case "FILE", "PATH":
			directive = cobra.ShellCompDirectiveDefault
		}
		if choice, ok := value.setting.(choiceValue); ok {
			choices = choice.choices
		}
		// It fails only for a flag that is unknown or has a function already.
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, directive))
	})
}

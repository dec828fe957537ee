package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// Every shell's script asks the program, whose last line is 0 for files, 4 for no files, or 16 for folders.
func TestWhatIsCompleted(t *testing.T) {
	t.Setenv("WEFT_THREADS", "not a number")
	for line, want := range map[string]string{
		"":                     "demo serve sql executor completion help :4",
		"help s":               "serve sql :4",
		"completion ":          "bash zsh fish :4",
		"serve ":               ":4",
		"serve --l":            "--log-format --listen :4",
		"sql --l":              "--log-format :4",
		"serve --log-format ":  "text json :4",
		"serve --listen ":      ":4",
		"serve --allow ":       ":16",
		"serve --tls-cert ":    ":0",
		"demo --data ":         ":16",
		"executor --store ":    ":16",
		"executor --plugin ":   ":0",
		"executor --temporal ": ":4",
		"sql -f ":              ":0",
		"sql -c ":              ":4",
	} {
		o := interpret(strings.Split("__completeNoDesc "+line, " ")...)
		equal(t, line+strings.Join(strings.Fields(o.stdout), " "), line+want)
	}
}

// Each script prints what its shell offers at the end of the line in $LINE.
var completeIn = map[string]string{
	"fish": `weft completion fish | source; complete --do-complete "$LINE"`,
	"bash": `source "$BASH_COMPLETION_SCRIPT"; source <(weft completion bash)
		COMP_LINE=$LINE COMP_POINT=${#LINE} COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		$(complete -p weft | grep -o '__\w*'); printf '%s\n' "${COMPREPLY[@]}"`,
}

func TestShellsComplete(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must.Check(t, os.Symlink(must.Value(os.Executable()), filepath.Join(dir, "weft")))
	must.Check(t, os.Mkdir(filepath.Join(dir, "lake"), 0o777))
	for shell, script := range completeIn {
		t.Run(shell, func(t *testing.T) {
			environment := []string{asWeft + "=1", "HOME=" + dir, "PATH=" + dir + ":" + os.Getenv("PATH")}
			if shell == "bash" {
				environment = append(environment, "BASH_COMPLETION_SCRIPT="+testenv.BashCompletion(t))
			}
			for line, want := range map[string]string{"weft se": "serve", "weft sql --log-format j": "json", "weft serve --allow la": "lake"} {
				cmd := command(t, dir, testenv.Program(t, shell), "-c", script)
				cmd.Env = slices.Concat(cmd.Env, environment, []string{"LINE=" + line})
				equal(t, regexp.MustCompile(`\w+`).FindString(succeed(t, cmd)), want)
			}
		})
	}
}

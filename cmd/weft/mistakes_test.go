package main

import (
	"net"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv/must"
)

func TestAMistypedWordGetsOneLine(t *testing.T) {
	for args, want := range map[string]string{
		"srve":                  `unknown command "srve". Did you mean weft serve?`,
		"server --listen :1":    `unknown command "server". Did you mean weft serve?`,
		"help exec":             `unknown command "exec". Did you mean weft executor?`,
		"version":               `unknown command "version". Did you mean weft --version?`,
		"frobnicate":            `unknown command "frobnicate". See weft --help.`,
		"serve --lisen :1":      `unknown flag "--lisen". Did you mean --listen?`,
		"serve --tls-kye=k":     `unknown flag "--tls-kye". Did you mean --tls-key?`,
		"demo --memory 1GB":     `unknown flag "--memory". Did you mean --memory-limit?`,
		"serve -listen=:1":      `unknown flag "-listen". Did you mean --listen?`,
		"sql --http :1":         `unknown flag "--http". It belongs to weft serve and weft executor.`,
		"serve -c x":            `unknown flag "-c". It belongs to weft sql.`,
		"serve -p 1":            `unknown flag "-p". See weft serve --help.`,
		"serve --password=word": `unknown flag "--password". See weft serve --help.`,
		"serve --listen":        `flag needs an argument: --listen. See weft serve --help.`,
		"serve /data":           `unexpected argument "/data". Give each folder with its own --allow.`,
		"completion":            `no shell is named. Give bash, zsh or fish, as in weft completion bash.`,
		"completion csh":        `unknown shell "csh". Give bash, zsh or fish, as in weft completion bash.`,
	} {
		equal(t, interpret(strings.Fields(args)...), outcome{stderr: "weft: " + want + "\n", status: 1})
	}
}

func failsInOneLine(t *testing.T, o outcome, parts ...string) {
	t.Helper()
	if contains(t, o.stderr, parts...); o.status != 1 || !strings.HasPrefix(o.stderr, "weft: ") || strings.Count(o.stderr, "\n") != 1 {
		t.Errorf("exited with %d, and not with one line:\n%s", o.status, o.stderr)
	}
}

func TestABusyPortGetsOneLine(t *testing.T) {
	t.Parallel()
	holder := must.Checked(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer holder.Close()
	busy, dir := holder.Addr().String(), t.TempDir()
	for flag, other := range map[string]string{"--listen": "--http", "--http": "--listen"} {
		failsInOneLine(t, run(t, weft(t, dir, "serve", flag, busy, other, "127.0.0.1:0")), busy, "in use", flag)
	}
}

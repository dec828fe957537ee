package cli

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/version"
)

const nextStepsText = `
To go on, start the server:

    %[1]s serve%[2]s%[3]s

and connect to it from another terminal:

    psql -h %[4]s -p %[5]s -U %[6]s %[7]s

For files of your own, let the server read their folder:

    %[1]s serve%[2]s --allow %[8]s --allow /your/folder

Then see what they hold, and partition them by up to three columns that your queries filter on:

    CREATE DATASET mine FROM '/your/folder';
    SELECT * FROM dataset_summary('mine');
    STRUCTURE DATASET mine PARTITION BY one_column, another;

While no server runs, any SQL also works without psql or --allow:

    %[1]s sql%[2]s -c 'SELECT name, row_count FROM weft_datasets'
`

// nextSteps ends the demo with commands that can be pasted. Self is the path by which this program was started.
func nextSteps(self string, config engine.Config, sample string) string {
	// By default the server may read the working directory, which has the sample unless --data has moved it.
	allowed, allowFlag := ".", ""
	if config.Data != DefaultData {
		allowed = quoteForShell(sample)
		allowFlag = " --allow " + allowed
	}
	host, port, _ := net.SplitHostPort(DefaultListen)
	return fmt.Sprintf(nextStepsText, commandFor(self), flagsFor(config), allowFlag, host, port, user, database, allowed)
}

// builtByGoRun matches the places where go run keeps a program for a while: its work folder, and the build cache.
var builtByGoRun = regexp.MustCompile(`/(go-build\d+/b\d+/exe|[0-9a-f]{64}-d)/[^/]+$`)

func commandFor(self string) string {
	const folder = "/cmd/weft"
	if !builtByGoRun.MatchString(self) {
		return quoteForShell(self)
	}
	if _, err := os.Stat("." + folder); err == nil {
		return "go run ." + folder
	}
	command := "go run github.com/weftdb/weft" + folder
	if version.Weft() != version.Unknown && version.Commit() == "" {
		// It was not built in a checkout, but fetched by its version.
		command += "@" + version.Weft()
	}
	return command
}

// flagsFor repeats the flags without which another command would not find the same datasets and functions.
func flagsFor(config engine.Config) (flags string) {
	if config.Data != DefaultData {
		flags += " --data " + quoteForShell(config.Data)
	}
	if config.Store != "" {
		flags += " --store " + quoteForShell(config.Store)
	}
	for _, path := range config.Addons.Plugins {
		flags += " --plugin " + quoteForShell(path)
	}
	for _, path := range config.Addons.Extensions {
		flags += " --extension " + quoteForShell(path)
	}
	return flags
}

var plainWord = regexp.MustCompile(`^[\w./:=-]+$`)

func quoteForShell(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Command weft-release builds the release archive of the checkout that it is run in, for this machine's platform.
package main

import (
	"bytes"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const program = "./cmd/weft"

// manual is what the archive takes from the checkout, as git's pathspecs.
var manual = []string{"LICENSE", "README.md", "docs", "examples", ":!*_test.go"}

func main() {
	out := flag.String("out", "dist", "`DIR` for the archive and its checksum")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := release(*out); err != nil {
		fmt.Fprintln(os.Stderr, "weft-release:", err)
		os.Exit(1)
	}
}

func release(out string) error {
	if _, err := os.Stat(program); err != nil {
		return fmt.Errorf("run it in the root of Weft's checkout: %w", err)
	}
	tracked, err := output("git", append([]string{"ls-files", "-z", "--"}, manual...)...)
	if err != nil {
		return err
	}
	notices, err := makeNotices(program)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "weft-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	built, err := build(filepath.Join(scratch, "weft"))
	if err != nil {
		return err
	}

	entries := []entry{
		{name: "weft", path: built.path},
		{name: "BUILD.txt", text: built.description},
		{name: "THIRD_PARTY_NOTICES.txt", text: notices},
	}
	for path := range strings.SplitSeq(strings.TrimSuffix(tracked, "\x00"), "\x00") {
		entries = append(entries, entry{name: path, path: path})
	}
	name := strings.Join([]string{"weft", built.version, runtime.GOOS, runtime.GOARCH}, "-")
	archive, err := writeArchive(out, name, built.committed, entries)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s%s\n", built.description, archive)
	return err
}

type binary struct {
	path, version, description string
	committed                  time.Time
}

func build(path string) (b binary, err error) {
	b.path = path
	if _, err := output("go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", path, program); err != nil {
		return b, err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return b, err
	}
	b.version = info.Main.Version
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			b.committed, _ = time.Parse(time.RFC3339, setting.Value)
		}
	}
	if b.committed.IsZero() {
		return b, errors.New("the build records no commit; make the release in a clone of the repository")
	}
	if b.description, err = output(path, "--version"); err != nil || runtime.GOOS != "linux" {
		return b, err
	}
	needs, err := sharedLibraries(path)
	b.description += "It needs these shared libraries:\n  " + strings.Join(needs, "\n  ") + "\n"
	return b, err
}

func output(program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(printed), nil
}

package main

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"
)

const (
	duckDBModules = "go.duckdb.org/libduckdb/"
	// duckDBListed is the version of those modules that insideDuckDB describes.
	duckDBListed = "v0.20000.0"
)

//go:embed inside_duckdb.txt
var insideDuckDB string

const preface = `Third-party notices for Weft

Weft's own licence is in LICENSE. The program also contains Go's runtime and standard library, and the Go modules
below, unchanged. Each is listed with its licences and notices, and with those in the comments of its C code.

The source of each, those under the Mozilla Public License included, is at the address under its name. The command
"go mod download MODULE@VERSION" fetches exactly what was built.
`

// makeNotices returns the notices for everything that is linked into a program.
func makeNotices(program string) (string, error) {
	modules, err := linkedModules(program)
	if err != nil {
		return "", err
	}
	environment, err := output("go", "env", "GOVERSION", "GOROOT")
	if err != nil {
		return "", err
	}
	version, root, _ := strings.Cut(strings.TrimSpace(environment), "\n")
	return noticesOf(append([]*module{{Path: "std", Version: version, Dir: root, folders: []string{"."}}}, modules...))
}

func noticesOf(modules []*module) (string, error) {
	var notices strings.Builder
	notices.WriteString(preface)
	var failures []error
	firstSeen := map[string]string{}
	for _, m := range modules {
		texts, licences, err := m.legalTexts()
		failures = append(failures, err)
		fmt.Fprintf(&notices, "\n%s\n%s %s\nSource:  https://pkg.go.dev/%[2]s@%[3]s\nLicence: %s\n", strings.Repeat("=", 100), m.Path, m.Version, strings.Join(licences, ", "))
		for _, t := range texts {
			text := strings.Trim(t.text, "\r\n")
			if first, seen := firstSeen[text]; seen {
				text = "The same text as " + first + ", above."
			} else {
				firstSeen[text] = t.file + " of " + m.Path
			}
			fmt.Fprintf(&notices, "\n---- %s\n\n%s\n", t.file, text)
		}
		if strings.HasPrefix(m.Path, duckDBModules) {
			notices.WriteString("\n---- Inside DuckDB\n\n" + insideDuckDB)
			if m.Version != duckDBListed {
				failures = append(failures, fmt.Errorf("inside_duckdb.txt describes %s %s, but %s is linked; check the list against that DuckDB's source, then change duckDBListed",
					m.Path, duckDBListed, m.Version))
			}
		}
	}
	return notices.String(), errors.Join(failures...)
}

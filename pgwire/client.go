package pgwire

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/weftdb/weft/internal/errs"
)

func newClient(sent map[string]string) (Client, error) {
	client := Client{User: sent["user"], Database: cmp.Or(sent["database"], sent["user"])}
	if client.User == "" {
		return client, errs.New(errs.InvalidAuthorization, "no user name in the start-up message")
	}
	var err error
	if client.Parameters, err = parseOptions(sent["options"]); err != nil {
		return client, err
	}
	for name, value := range sent {
		if name != "user" && name != "database" && name != "options" {
			client.Parameters[strings.ToLower(name)] = value
		}
	}
	return client, nil
}

// parseOptions reads the "-c name=value" and "--name=value" of PGOPTIONS.
func parseOptions(options string) (map[string]string, error) {
	settings := map[string]string{}
	words := splitOptions(options)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		name, value, ok := strings.Cut(word, "=")
		if !ok || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, errs.New(errs.Syntax, "invalid start-up option %q", words[i]).
				WithHint("Write each option as -c name=value.")
		}
		settings[strings.ToLower(strings.ReplaceAll(name[2:], "-", "_"))] = value
	}
	return settings, nil
}

// splitOptions splits at blanks that no backslash precedes.
func splitOptions(options string) []string {
	var words []string
	var word []rune
	escaped := false
	for _, r := range options + " " {
		switch {
		case escaped:
			word, escaped = append(word, r), false
		case r == '\\':
			escaped = true
		case !unicode.IsSpace(r):
			word = append(word, r)
		case len(word) > 0:
			words, word = append(words, string(word)), nil
		}
	}
	return words
}

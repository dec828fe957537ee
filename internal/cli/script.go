package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgvalue"
)

// StandardInput is the path that stands for it.
const StandardInput = "-"

// Script is SQL text, or the file at Path if that is set.
type Script struct {
	Text, Path string
}

func (s *Script) load(streams Streams) error {
	var data []byte
	var err error
	switch s.Path {
	case "":
		data = []byte(s.Text)
	case StandardInput:
		if isTerminal(streams.In) {
			_, _ = fmt.Fprintln(streams.Err, "Type SQL, then Ctrl-D to run it. For a prompt, use psql with weft serve.")
		}
		data, err = io.ReadAll(streams.In)
	default:
		data, err = os.ReadFile(s.Path)
	}
	if err != nil {
		return errs.New(errs.From(err).Code, "cannot read the SQL: %w", err).WithHint("Give -f a file, or -c the SQL itself.")
	}
	s.Text = strings.TrimPrefix(string(data), "\uFEFF")
	return s.blame(pgvalue.CheckText(s.Text))
}

// scriptError is an error with the text that its position counts in.
type scriptError struct {
	error
	script Script
}

func (e scriptError) Unwrap() error { return e.error }

func (s *Script) blame(err error) error {
	if err == nil {
		return nil
	}
	if s.Path != "" && s.Path != StandardInput {
		err = fmt.Errorf("%s: %w", s.Path, errs.From(err))
	}
	return scriptError{err, *s}
}

// excerptAt shows the line that an error's position is in, with a caret under the place.
func (s *Script) excerptAt(position int) string {
	const charactersAround = 60
	text, at := []rune(s.Text), position-1
	if at < 0 || at > len(text) {
		return ""
	}
	earlier := string(text[:at])
	later, _, _ := strings.Cut(string(text[at:]), "\n")
	before := []rune(earlier[strings.LastIndexByte(earlier, '\n')+1:])
	after := []rune(strings.TrimSuffix(later, "\r"))
	if len(before) > charactersAround {
		before = append([]rune("..."), before[len(before)-charactersAround:]...)
	}
	if len(after) > charactersAround {
		after = append(after[:charactersAround], []rune("...")...)
	}
	lead := fmt.Sprintf("LINE %d: %s", 1+strings.Count(earlier, "\n"), printable(string(before)))
	return lead + printable(string(after)) + "\n" + strings.Repeat(" ", uniseg.StringWidth(lead)) + "^\n"
}

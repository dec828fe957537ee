package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/errs"
)

const variableAnnotation = "variable"

var errEmpty = errors.New("it must not be empty")

// setting is where a flag's text goes.
type setting interface {
	String() string
	Set(text string) error
}

// flagValue has a placeholder, such as FILE, which the help shows and completion goes by.
type flagValue struct {
	setting
	placeholder string
}

func (v flagValue) Type() string { return v.placeholder }

// withVariable adds a flag that a WEFT_* variable sets when the command line does not. Its form is as "data DIR".
func withVariable(flags *pflag.FlagSet, to setting, form, usage string) *pflag.Flag {
	name, placeholder, _ := strings.Cut(form, " ")
	variable := "WEFT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	flag := flags.VarPF(flagValue{to, placeholder}, name, "", usage+" ["+variable+"]")
	flag.Annotations = map[string][]string{variableAnnotation: {variable}}
	return flag
}

// readVariables splits a repeatable flag's variable at commas, since URLs hold colons.
func readVariables(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[variableAnnotation] {
			text := os.Getenv(variable)
			if flag.Changed || text == "" {
				continue
			}
			values := []string{text}
			if _, repeatable := flag.Value.(flagValue).setting.(eachValue); repeatable {
				values = strings.Split(text, ",")
			}
			for _, value := range values {
				if setErr := flag.Value.Set(value); setErr != nil {
					err = errs.New(errs.InvalidParameter, "invalid value %q for %s: %w", text, variable, setErr).WithHint("Change or unset it.")
				}
			}
		}
	})
	return err
}

// textValue refuses empty text, which is usually a shell variable that was not set.
type textValue struct{ text *string }

func (v textValue) String() string { return *v.text }

func (v textValue) Set(text string) error {
	if text == "" {
		return errEmpty
	}
	*v.text = text
	return nil
}

// eachValue is called for every use of a repeatable flag, in the order of the command line.
type eachValue func(string)

func appendingTo(list *[]string) eachValue {
	return func(text string) { *list = append(*list, text) }
}

func (eachValue) String() string { return "" }

func (add eachValue) Set(text string) error {
	if text == "" {
		return errEmpty
	}
	add(text)
	return nil
}

type choiceValue struct {
	text    *string
	choices []string
}

func (v choiceValue) String() string { return *v.text }

func (v choiceValue) Set(text string) error {
	if !slices.Contains(v.choices, text) {
		return fmt.Errorf("it must be %s", strings.Join(v.choices, " or "))
	}
	*v.text = text
	return nil
}

type switchValue struct{ on *bool }

func (v switchValue) String() string { return strconv.FormatBool(*v.on) }

func (v switchValue) Set(text string) (err error) {
	*v.on, err = strconv.ParseBool(text)
	return err
}

type countValue struct{ count *int }

func (v countValue) String() string { return strconv.Itoa(*v.count) }

func (v countValue) Set(text string) error {
	count, err := strconv.ParseInt(text, 10, 16)
	if err != nil || count < 1 {
		return errors.New("it must be a whole number from 1 to 32767")
	}
	*v.count = int(count)
	return nil
}

type durationValue struct{ duration *time.Duration }

func (v durationValue) String() string { return v.duration.String() }

func (v durationValue) Set(text string) error {
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return errors.New("it must be a time such as 30s or 5m")
	}
	*v.duration = duration
	return nil
}

type sizeValue struct {
	bytes *int64
	least uint64
}

func (v sizeValue) String() string { return strconv.FormatInt(*v.bytes, 10) }

func (v sizeValue) Set(text string) error {
	// ParseBytes drops commas, and so would read 1,5GB as 15GB.
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > math.MaxInt64 || strings.Contains(text, ",") {
		return errors.New("it must be a size such as 512MB, 1.5GB or 4GiB")
	}
	if bytes < v.least {
		return fmt.Errorf("it is %s, and must be at least %s", humanize.Bytes(bytes), humanize.Bytes(v.least))
	}
	*v.bytes = int64(bytes)
	return nil
}

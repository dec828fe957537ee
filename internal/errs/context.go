package errs

import (
	"errors"
	"strings"
)

type locatedError struct {
	error
	where string
}

func (e locatedError) Unwrap() error { return e.error }

// Within adds what a statement was doing when it failed, which psql shows as CONTEXT.
func Within(err error, where string) error { return locatedError{err, where} }

// Where returns what Within added, or "".
func Where(err error) string {
	var located locatedError
	errors.As(err, &located)
	return located.where
}

// Naming makes an error, which may be nil, speak of something by the name that the user knows and not by that of its stand-in.
func Naming(name, standIn string, err error) error {
	if err == nil {
		return nil
	}
	named := From(err)
	for _, text := range []*string{&named.Message, &named.Detail, &named.Hint} {
		*text = strings.ReplaceAll(*text, standIn, name)
	}
	return named
}

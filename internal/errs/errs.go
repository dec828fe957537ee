// Package errs is the error that users see: a SQLSTATE, a cause and a next step.
package errs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// Error is plain data, so it crosses process boundaries as JSON.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
	Hint    string `json:"hint,omitempty"`
	// Position counts characters from 1 in the client's text; 0 is unknown.
	Position int `json:"position,omitempty"`

	cause error
}

// New formats a message as fmt.Errorf does, %w included.
func New(code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: errors.Unwrap(err)}
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// WithHint returns a copy that suggests a next step.
func (e *Error) WithHint(format string, args ...any) *Error {
	c := *e
	c.Hint = fmt.Sprintf(format, args...)
	return &c
}

// WithDetail returns a copy with a longer explanation.
func (e *Error) WithDetail(format string, args ...any) *Error {
	c := *e
	c.Detail = fmt.Sprintf(format, args...)
	return &c
}

// At returns a copy that points at a character of the client's text.
func (e *Error) At(position int) *Error {
	c := *e
	c.Position = position
	return &c
}

// DiskFullHint is the next step when a write finds no room.
const DiskFullHint = "Free some disk space, then run the statement again. DROP and VACUUM DATASET work on a full disk."

// From gives any error a SQLSTATE. Text that was wrapped around an *Error stays in the message.
func From(err error) *Error {
	var known *Error
	if errors.As(err, &known) {
		c := *known
		c.Message, c.cause = err.Error(), err
		return &c
	}
	var pathErr *fs.PathError
	switch {
	case errors.Is(err, context.Canceled):
		return &Error{Code: QueryCanceled, Message: "canceling statement due to user request", cause: err}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Code: QueryCanceled, Message: "canceling statement due to statement timeout", cause: err}
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return New(DiskFull, "%w", err).WithHint(DiskFullHint)
	case errors.Is(err, fs.ErrNotExist):
		return New(UndefinedFile, "%w", err)
	case errors.Is(err, fs.ErrPermission):
		return New(InsufficientPrivilege, "%w", err)
	case errors.As(err, &pathErr):
		return New(IOError, "%w", err)
	}
	return New(Internal, "%w", err)
}

// Has reports whether err carries the SQLSTATE.
func Has(err error, code string) bool {
	return err != nil && From(err).Code == code
}

// NewerFormat refuses something that a later Weft has stored. What says which, as in `manifest "/a/b.json"`.
func NewerFormat(what string, found, known int) *Error {
	return New(FeatureNotSupported, "%s has format %d, but this Weft reads formats up to %d", what, found, known).WithHint("Upgrade Weft.")
}

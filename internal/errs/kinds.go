package errs

import "runtime/debug"

// ErrShuttingDown refuses or ends work because the server is stopping.
var ErrShuttingDown error = New(AdminShutdown, "the server is shutting down")

// IsUnreadable reports whether something that is stored is damaged, or of a newer format. Trying again does not help.
func IsUnreadable(err error) bool { return Has(err, DataCorrupted) || Has(err, FeatureNotSupported) }

// Recover, when it is deferred, turns a panic into the error of a bug. What names the work, as in "a task".
func Recover(err *error, what string) {
	if cause := recover(); cause != nil {
		*err = New(Internal, "%s failed unexpectedly: %v", what, cause).WithDetail("%s", debug.Stack()).WithHint("This is a bug in Weft. Please report it.")
	}
}

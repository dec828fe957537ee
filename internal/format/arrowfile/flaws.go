package arrowfile

import (
	"runtime"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
)

func damage(text string, args ...any) error {
	return format.Flawed(errs.DataCorrupted, "Restore the file, or write it again.", "is damaged: "+text, args...)
}

func unsupported(what string) error {
	return format.Flawed(errs.FeatureNotSupported, "Write it again as an Arrow IPC file, as pyarrow.feather.write_feather does.", "%s, which is not supported", what)
}

func tooLarge(what string) error {
	return format.Flawed(errs.LimitExceeded, "Write it again in smaller record batches.", "is damaged or too large to read: it claims %s", what)
}

// asFlaw takes any panic for a flaw of the file. Its bytes are read only through slices, so a false offset in it is a runtime error.
func asFlaw(recovered any, err *error) {
	switch r := recovered.(type) {
	case nil:
	case *format.Flaw:
		*err = r
	case runtime.Error:
		*err = damage("an offset or a length in it is wrong")
	default:
		// This is how arrow-go refuses an array or a type.
		*err = damage("%v", r)
	}
}

// guard is deferred by a goroutine that reads a file.
func guard(err *error) { asFlaw(recover(), err) }

// blame is a guard that names the file.
func blame(path string, err *error) {
	asFlaw(recover(), err)
	*err = format.Blame(*err, "Arrow file %q", path)
}

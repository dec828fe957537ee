package lower

import "github.com/weftdb/weft/internal/errs"

// mistake is what a lowerer panics with when a statement is at fault.
type mistake struct{ error }

func fail(err error) { panic(mistake{err}) }

func must[T any](value T, err error) T {
	if err != nil {
		fail(err)
	}
	return value
}

func (l *lowerer) failAt(location int32, err *errs.Error) {
	if l.macro == nil {
		err = err.At(l.Position(location))
	}
	fail(err)
}

func unsupported(what string) *errs.Error {
	return errs.New(errs.FeatureNotSupported, "%s is not supported", what)
}

func (l *lowerer) attempt(work func()) (err error) {
	before := *l
	defer func() {
		switch r := recover().(type) {
		case nil:
		case mistake:
			*l, err = before, r.error
		default:
			panic(r)
		}
	}()
	work()
	return nil
}

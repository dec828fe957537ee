// Package must ends a test at an error that it does not expect. It imports nothing of Weft's, so every package's tests can use it.
package must

import "testing"

// Check fails the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Checked is Check for a call that has a result: Checked(os.ReadFile(path))(t).
func Checked[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Succeed panics if there is an error. It is for fixtures and goroutines, which have no test to fail.
func Succeed(err error) {
	if err != nil {
		panic(err)
	}
}

// Value is Succeed for a call that has a result.
func Value[T any](value T, err error) T {
	Succeed(err)
	return value
}

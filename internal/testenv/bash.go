package testenv

import "testing"

// BashCompletion returns the path of the script of the package bash-completion.
func BashCompletion(t testing.TB) string {
	t.Helper()
	return installed(t, "/usr/share/bash-completion/bash_completion")
}

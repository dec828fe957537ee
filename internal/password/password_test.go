package password

import (
	"strings"
	"testing"
)

func TestVerifiers(t *testing.T) {
	// libpq made this of a password that SASLprep changes.
	const made = "SCRAM-SHA-256$4096:ta1MVt1lLVzwDOxuwG1VXA==$yq2G9uaBygQPrrT8cXjWu4m9K4dAeWOAJaJrMBb7BwM=:6OZT5vtr5OYt58Uw5+LBjmHzwC7+pVxe49uf7peSFuQ="
	keys, ok := ParseVerifier(made)
	if own, err := verifierOf("se\u0301\u00adcret\u00a0\u2168", []byte(keys.Salt)); !ok || err != nil || own != made {
		t.Errorf("got %s, %v", own, err)
	}
	if prohibited, err := NewVerifier("\a\xff"); err != nil || !IsVerifier(prohibited) {
		t.Errorf("got %s, %v", prohibited, err)
	}
	for _, text := range []string{"", "md5abc", made[:len(made)-4], made + "\n", strings.Replace(made, "4096", "0", 1)} {
		if IsVerifier(text) {
			t.Errorf("%q is taken for a verifier", text)
		}
	}
}

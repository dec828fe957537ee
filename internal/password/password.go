// Package password turns a password into what a server keeps to check it by SCRAM-SHA-256, and reads that back.
package password

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/xdg-go/scram"
	"github.com/xdg-go/stringprep"
)

// PostgreSQL's own figures, so that a made-up salt looks like a real one.
const (
	iterations = 4096
	saltBytes  = 16
)

var verifierPattern = regexp.MustCompile(`^SCRAM-SHA-256\$([0-9]{1,9}):([^$:\s]+)\$([^$:\s]+):([^$:\s]+)$`)

// NewVerifier returns what a server keeps to check a password, in PostgreSQL's form:
// SCRAM-SHA-256$iterations:salt$stored key:server key.
func NewVerifier(password string) (string, error) {
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never fails.
	return verifierOf(password, salt)
}

func verifierOf(password string, salt []byte) (string, error) {
	// Clients, too, take a password as it is when SASLprep has no form for it.
	if prepared, err := stringprep.SASLprep.Prepare(password); err == nil && prepared != "" && utf8.ValidString(password) {
		password = prepared
	}
	client, err := scram.SHA256.NewClientUnprepped("", password, "")
	if err != nil {
		return "", err
	}
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: iterations})
	if err != nil {
		return "", err
	}
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(keys.StoredKey), encode(keys.ServerKey)), nil
}

// IsVerifier reports whether text is a verifier already, as psql's \password sends.
func IsVerifier(text string) bool {
	_, ok := ParseVerifier(text)
	return ok
}

// ParseVerifier returns the keys in what NewVerifier made.
func ParseVerifier(text string) (keys scram.StoredCredentials, ok bool) {
	parts := verifierPattern.FindStringSubmatch(text)
	if parts == nil {
		return keys, false
	}
	var decoded [3][]byte
	for i := range decoded {
		var err error
		if decoded[i], err = base64.StdEncoding.DecodeString(parts[i+2]); err != nil {
			return keys, false
		}
	}
	keys.Iters, _ = strconv.Atoi(parts[1])
	keys.Salt, keys.StoredKey, keys.ServerKey = string(decoded[0]), decoded[1], decoded[2]
	return keys, keys.Iters > 0 && len(keys.StoredKey) == sha256.Size && len(keys.ServerKey) == sha256.Size
}

// MadeUpKeys fit no password, and have a salt that is as steady as a real user's for as long as the secret is.
func MadeUpKeys(secret []byte, user string) scram.StoredCredentials {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(user))
	none := make([]byte, sha256.Size)
	return scram.StoredCredentials{
		KeyFactors: scram.KeyFactors{Salt: string(mac.Sum(nil)[:saltBytes]), Iters: iterations},
		StoredKey:  none, ServerKey: none,
	}
}

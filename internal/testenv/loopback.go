package testenv

import (
	"os"
	"strings"

	"github.com/weftdb/weft/internal/services"
)

// The AWS SDK's defaults are Amazon and the user's own credentials. They are replaced before any test runs or starts a process.
var _ = keepToLoopback()

func keepToLoopback() error {
	// A test's child process keeps the endpoint that it was given.
	if strings.HasPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://127.0.0.1:") && os.Getenv("AWS_EC2_METADATA_DISABLED") == "true" {
		return nil
	}
	return setProcessEnvironment(services.Credentials{}.Environment("http://" + services.ClosedAddress))
}

func setProcessEnvironment(entries []string) error {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

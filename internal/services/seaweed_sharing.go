package services

import (
	"context"
	"fmt"
	"os"
)

// sharedVariable holds ports and keys, but no host, so that it can name only a server on loopback.
const sharedVariable, sharedFormat = "WEFT_TEST_SEAWEED", "%d %d %s %s %s %s"

// Share returns the variable, as NAME=value, by which a child process finds the server.
func (s *Seaweed) Share() string {
	return sharedVariable + "=" + fmt.Sprintf(sharedFormat, s.port, s.masterPort, s.Admin.AccessKey, s.Admin.SecretKey, s.Reader.AccessKey, s.Reader.SecretKey)
}

// JoinOrStartSeaweed returns the server that a parent process has shared, or else starts one. It must not be stopped.
func JoinOrStartSeaweed(ctx context.Context, program string) (*Seaweed, error) {
	shared, s := os.Getenv(sharedVariable), &Seaweed{}
	if shared == "" {
		return StartSeaweed(ctx, program)
	}
	if _, err := fmt.Sscanf(shared, sharedFormat, &s.port, &s.masterPort, &s.Admin.AccessKey, &s.Admin.SecretKey, &s.Reader.AccessKey, &s.Reader.SecretKey); err != nil {
		return nil, fmt.Errorf("%s is not as Share wrote it: %w", sharedVariable, err)
	}
	s.connect()
	return s, nil
}

package testenv

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv/must"
)

// objectStore is shared by the tests of one binary, and ends with it unless withseaweed started it.
var objectStore struct {
	once    sync.Once
	seaweed *services.Seaweed
	proxy   *services.Proxy
	err     error
}

// Bucket is a test's own bucket on SeaweedFS, behind a proxy.
type Bucket struct {
	Name string
	// URL is s3:// and the name, with no slash after it.
	URL     string
	Seaweed *services.Seaweed

	t     testing.TB
	proxy *services.Proxy
}

// S3 returns an empty bucket. The first call aims the AWS_* variables of this process, and so of its children, at the proxy.
// Tests that use it may be parallel.
func S3(t testing.TB) *Bucket {
	t.Helper()
	return newBucket(t, "test-")
}

// PublicS3 is S3 for a bucket that can be read with no credentials.
func PublicS3(t testing.TB) *Bucket {
	t.Helper()
	return newBucket(t, services.PublicPrefix)
}

func newBucket(t testing.TB, prefix string) *Bucket {
	t.Helper()
	program := Program(t, "weed")
	objectStore.once.Do(func() { objectStore.err = startObjectStore(program) })
	if objectStore.err != nil {
		t.Fatal(objectStore.err)
	}
	name := prefix + strings.ToLower(rand.Text()[:12])
	b := &Bucket{Name: name, URL: "s3://" + name, Seaweed: objectStore.seaweed, t: t, proxy: objectStore.proxy}
	must.Check(b.t, b.Seaweed.CreateBucket(t.Context(), name))
	// It only gives back disk, and the test may have removed the bucket itself.
	t.Cleanup(func() { _ = b.Seaweed.DeleteBucket(context.Background(), name) })
	return b
}

func startObjectStore(program string) (err error) {
	if objectStore.seaweed, err = services.JoinOrStartSeaweed(context.Background(), program); err != nil {
		return err
	}
	if objectStore.proxy, err = objectStore.seaweed.StartProxy(); err != nil {
		return err
	}
	return setProcessEnvironment(objectStore.seaweed.Admin.Environment(objectStore.proxy.Endpoint))
}

// Environment returns the AWS_* variables for a child process that is to have other credentials.
func (b *Bucket) Environment(credentials services.Credentials) []string {
	return credentials.Environment(b.proxy.Endpoint)
}

// Become gives this process other credentials until the test ends. The test must not be parallel.
func (b *Bucket) Become(credentials services.Credentials) {
	Setenv(b.t, b.Environment(credentials))
}

// Setenv sets variables, each NAME=value, until the test ends.
func Setenv(t testing.TB, environment []string) {
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

// SetRule has the proxy spoil the bucket's requests by a rule, in place of the last. With nil they pass.
func (b *Bucket) SetRule(rule services.Rule) { b.proxy.SetRule(b.Name, rule) }

// Traffic returns what the proxy has counted for the bucket.
func (b *Bucket) Traffic() files.Traffic { return b.proxy.Traffic(b.Name) }

// Put writes an object, past the proxy, and returns its URL.
func (b *Bucket) Put(key string, data []byte) string {
	b.t.Helper()
	_, err := b.Seaweed.Client.PutObject(context.Background(), &s3.PutObjectInput{Bucket: &b.Name, Key: &key, Body: bytes.NewReader(data)})
	must.Check(b.t, err)
	return b.URL + "/" + key
}

// PutFile is Put for the contents of a local file.
func (b *Bucket) PutFile(key, path string) string {
	b.t.Helper()
	data, err := os.ReadFile(path)
	must.Check(b.t, err)
	return b.Put(key, data)
}

// Delete removes an object, past the proxy.
func (b *Bucket) Delete(key string) {
	b.t.Helper()
	_, err := b.Seaweed.Client.DeleteObject(context.Background(), &s3.DeleteObjectInput{Bucket: &b.Name, Key: &key})
	must.Check(b.t, err)
}

// Unfinished counts the multipart uploads that are neither completed nor aborted.
func (b *Bucket) Unfinished() int {
	b.t.Helper()
	reply, err := b.Seaweed.Client.ListMultipartUploads(context.Background(), &s3.ListMultipartUploadsInput{Bucket: &b.Name})
	must.Check(b.t, err)
	return len(reply.Uploads)
}

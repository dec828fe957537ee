package services

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	region = "us-east-1"
	// PublicPrefix begins the names of the buckets that can be read with no credentials.
	PublicPrefix = "public-"

	identities = `{"identities": [
  {"name": "admin", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "List", "Write"]},
  {"name": "reader", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Read", "List"]},
  {"name": "anonymous", "actions": ["Read:` + PublicPrefix + `*", "List:` + PublicPrefix + `*"]}
]}`
)

// Credentials are an identity on S3. The zero value is nobody.
type Credentials struct{ AccessKey, SecretKey string }

// Environment returns the variables that aim the AWS SDK at an endpoint with these credentials, and away from the user's own files.
// An empty value stands for a variable that is not set.
func (c Credentials) Environment(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_ENDPOINT_URL_S3=", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=", "AWS_REGION=" + region,
		"AWS_ACCESS_KEY_ID=" + c.AccessKey, "AWS_SECRET_ACCESS_KEY=" + c.SecretKey, "AWS_SESSION_TOKEN=",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull, "AWS_PROFILE=", "AWS_DEFAULT_PROFILE=",
		"AWS_WEB_IDENTITY_TOKEN_FILE=", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI=", "AWS_CONTAINER_CREDENTIALS_FULL_URI=",
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Seaweed is a SeaweedFS that serves S3.
type Seaweed struct {
	*Process
	// Endpoint is its URL.
	Endpoint string
	// Admin may do anything, and Reader may read and list. Their keys are random, so no other server takes them.
	Admin, Reader Credentials
	// Client acts as Admin.
	Client *s3.Client

	port, masterPort         int
	removeDir, removeSockets func()
}

// StartSeaweed runs the program weed with a temporary folder, and waits until it takes objects.
func StartSeaweed(ctx context.Context, program string) (*Seaweed, error) {
	dir, remove, err := tempDir()
	if err != nil {
		return nil, err
	}
	s := &Seaweed{Admin: Credentials{rand.Text(), rand.Text()}, Reader: Credentials{rand.Text(), rand.Text()}, removeDir: remove}
	if err := s.start(program, dir); err != nil {
		remove()
		return nil, err
	}
	if err := s.Await(ctx, s.ready); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Seaweed) start(program, dir string) error {
	config := filepath.Join(dir, "s3.json")
	if err := os.WriteFile(config, fmt.Appendf(nil, identities, s.Admin.AccessKey, s.Admin.SecretKey, s.Reader.AccessKey, s.Reader.SecretKey), 0o600); err != nil {
		return err
	}
	ports, err := FreePorts(8)
	if err != nil {
		return err
	}
	command := exec.Command(program, "server", "-dir="+dir, "-ip="+loopback, "-ip.bind="+loopback,
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=10000", "-volume.minFreeSpace=100MiB",
		"-filer.localSocket="+filepath.Join(dir, "filer.sock"), "-s3.localSocket="+filepath.Join(dir, "s3.sock"),
		"-s3", "-s3.config="+config, "-s3.port.iceberg=0")
	var sockets []string
	for i, server := range []string{"s3", "master", "volume", "filer"} {
		command.Args = append(command.Args, fmt.Sprintf("-%s.port=%d", server, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", server, ports[2*i+1]))
		// It has no flag for these, and leaves them behind when it is killed.
		sockets = append(sockets, fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", server, ports[2*i+1]))
	}
	// It would take an identity from the AWS_* variables, and make seven volumes for each bucket.
	command.Env = []string{"HOME=" + dir, "TMPDIR=" + dir, "WEED_MASTER_VOLUME_GROWTH_COPY_1=1"}
	s.port, s.masterPort = ports[0], ports[2]
	s.connect()
	if s.Process, err = Start(command, dir); err != nil {
		return err
	}
	if s.removeSockets, err = removeLater(sockets...); err != nil {
		s.Process.Stop()
	}
	return err
}

func (s *Seaweed) connect() {
	s.Endpoint = "http://" + Address(s.port)
	s.Client = s3.New(s3.Options{
		BaseEndpoint: &s.Endpoint, UsePathStyle: true, Region: region,
		Credentials: credentials.NewStaticCredentialsProvider(s.Admin.AccessKey, s.Admin.SecretKey, ""),
	})
}

func (s *Seaweed) ready(ctx context.Context) error {
	if !strings.Contains(s.Log(), "Start Seaweed S3 API Server") {
		return errors.New("it does not listen")
	}
	bucket := "ready-" + strings.ToLower(rand.Text())
	if err := s.CreateBucket(ctx, bucket); err != nil {
		return err
	}
	// Once it has a volume, SeaweedFS 4.18 holds up every write until it is 15 seconds old.
	_, err := s.Client.PutObject(ctx, &s3.PutObjectInput{Bucket: &bucket, Key: &bucket, Body: strings.NewReader(bucket)})
	return err
}

// CreateBucket makes an empty bucket.
func (s *Seaweed) CreateBucket(ctx context.Context, name string) error {
	// The bucket's first write would otherwise wait for a volume.
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+Address(s.masterPort)+"/vol/grow?count=1&collection="+url.QueryEscape(name), nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("bucket %s got no volume: %s", name, reply.Status)
	}
	_, err = s.Client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &name})
	return err
}

// DeleteBucket removes a bucket and all that it holds.
func (s *Seaweed) DeleteBucket(ctx context.Context, name string) error {
	_, err := s.Client.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: &name})
	return err
}

// Stop ends the server and removes its data.
func (s *Seaweed) Stop() {
	s.Process.Stop()
	s.removeSockets()
	s.removeDir()
}

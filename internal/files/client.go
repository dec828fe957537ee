package files

import (
	"cmp"
	"context"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/errs"
)

const (
	timeoutVariable = "WEFT_S3_TIMEOUT"
	defaultTimeout  = 20 * time.Second
	defaultAttempts = 10
	// defaultRegion is asked first when none is set. Its answer names the bucket's own.
	defaultRegion = "us-east-1"
	// roleWait is how long the instance metadata service has to answer. Off EC2 it never does.
	roleWait = 2 * time.Second
	// roleRecheck is how long a process that found no role goes without asking again.
	roleRecheck = 30 * time.Second
)

// client is the process's one way to S3.
type client struct {
	api         *s3.Client
	transport   *transport
	environment []string
	attempts    int
	// checksums is whether uploads carry a CRC-32C, which not every other maker's store takes.
	checksums bool
	// sending counts the bytes of the parts on their way, which bounds the memory of many writers.
	sending *semaphore.Weighted
	regions sync.Map

	credentials aws.CredentialsProvider
	// roleMissedAt is when the chain ended with no credentials, or nil if there are some.
	roleMissedAt atomic.Pointer[time.Time]
}

var shared struct {
	sync.Mutex
	client *client
}

// connect returns the client, which is made on first use and again if the environment has changed.
func connect(ctx context.Context) (*client, error) {
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "AWS_") && !strings.HasPrefix(entry, timeoutVariable)
	})
	shared.Lock()
	defer shared.Unlock()
	if shared.client == nil || !slices.Equal(shared.client.environment, environment) {
		c, err := newClient(context.WithoutCancel(ctx))
		if err != nil {
			return nil, errs.New(errs.InvalidParameter, "the configuration of S3 is wrong: %v", err).
				WithHint("Check the AWS_* variables, and the files in ~/.aws.")
		}
		c.environment, shared.client = environment, c
	}
	return shared.client, nil
}

func newClient(ctx context.Context) (*client, error) {
	timeout, err := time.ParseDuration(cmp.Or(os.Getenv(timeoutVariable), defaultTimeout.String()))
	if err != nil || timeout <= 0 {
		return nil, errs.New(errs.InvalidParameter, "%s is not a duration such as 20s", timeoutVariable)
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion(defaultRegion), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, err
	}
	// The configured client has the authorities of AWS_CA_BUNDLE.
	configured, ok := settings.HTTPClient.(*awshttp.BuildableClient)
	if !ok {
		configured = awshttp.NewBuildableClient()
	}
	c := &client{
		transport:   newTransport(configured.GetTransport(), timeout),
		attempts:    cmp.Or(settings.RetryMaxAttempts, defaultAttempts),
		checksums:   settings.RequestChecksumCalculation != aws.RequestChecksumCalculationWhenRequired,
		sending:     semaphore.NewWeighted(sendingBytesPerCore * int64(max(2, runtime.GOMAXPROCS(0)))),
		credentials: settings.Credentials,
	}
	c.api = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.HTTPClient = c.transport
		o.UsePathStyle = o.BaseEndpoint != nil
		// The SDK's retries cannot resume a body, and they stop when a burst of 503s has emptied its token bucket.
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.ContinueHeaderThresholdBytes = -1
	})
	// The instance's role is the end of the chain. Any other provider was asked for, so its failure is an error.
	if aws.IsCredentialsProvider(c.credentials, (*ec2rolecreds.Provider)(nil)) {
		c.findRole(ctx)
	}
	return c, nil
}

func (c *client) findRole(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, roleWait)
	defer cancel()
	if _, err := c.credentials.Retrieve(ctx); err != nil {
		now := time.Now()
		c.roleMissedAt.Store(&now)
		return false
	}
	c.roleMissedAt.Store(nil)
	return true
}

func (c *client) anonymous() bool { return c.roleMissedAt.Load() != nil }

// foundRoleLate keeps one slow answer of the metadata service from leaving a server without credentials for good.
func (c *client) foundRoleLate(ctx context.Context) bool {
	missedAt := c.roleMissedAt.Load()
	return missedAt != nil && time.Since(*missedAt) > roleRecheck && c.findRole(ctx)
}

// object is a key, or the start of some, in a bucket.
type object struct {
	*client
	bucket, key string
}

// bucketName also admits the capitals and underscores of old buckets.
var bucketName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,254}$`)

// Split returns the bucket and the key of an s3:// URL. The key may be empty.
func Split(url string) (bucket, key string, err error) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(url, Scheme), "/")
	if !IsRemote(url) || !bucketName.MatchString(bucket) {
		// The URL is not repeated, since what spoils it may be a secret key.
		return "", "", errs.New(errs.InvalidParameter, "the URL does not begin with s3:// and the name of a bucket").
			WithHint("Write s3://bucket/key. Credentials and the endpoint come from the AWS_* variables.")
	}
	return bucket, key, nil
}

func locate(ctx context.Context, url string) (object, error) {
	bucket, key, err := Split(url)
	if err != nil {
		return object{}, err
	}
	c, err := connect(ctx)
	return object{client: c, bucket: bucket, key: key}, err
}

func (o object) url() string { return Scheme + o.bucket + "/" + o.key }

func (o object) at(key string) object { return object{client: o.client, bucket: o.bucket, key: key} }

// options aims a request at the bucket's region.
func (o object) options(options *s3.Options) {
	if region, known := o.regions.Load(o.bucket); known {
		options.Region = region.(string)
	}
	if o.anonymous() {
		options.Credentials = nil
	}
}

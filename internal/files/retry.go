package files

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"github.com/weftdb/weft/internal/parallel"
)

const (
	firstPause   = 50 * time.Millisecond
	longestPause = 5 * time.Second
	// firstContactAttempts makes a wrong endpoint fail soon, while one that has answered before gets time to come back.
	firstContactAttempts = 3
	// lingerTime is how long a request whose outcome must be known may outlive its context.
	lingerTime = 10 * time.Second
)

// do sends a request until it succeeds or cannot, and returns an error for the user.
func (o object) do(ctx context.Context, verb string, send func() error) error {
	for attempt := 1; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := send()
		if err == nil {
			return nil
		}
		if err := o.prepareRetry(ctx, verb, err, attempt); err != nil {
			return err
		}
	}
}

// prepareRetry returns nil once it is time to try again after a failure, and otherwise the error to report.
func (o object) prepareRetry(ctx context.Context, verb string, failure error, attempt int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	limit := o.attempts
	if !o.transport.answered.Load() {
		limit = min(limit, firstContactAttempts)
	}
	switch {
	case attempt <= o.attempts && (o.foundRegion(ctx, failure) || statusOf(failure) == http.StatusForbidden && o.foundRoleLate(ctx)):
	case attempt < limit && isTransient(failure, attempt):
		// Half of the pause is random, so that requests which failed together do not return together.
		pause := min(firstPause<<min(attempt-1, 16), longestPause)
		if parallel.Pause(ctx, pause/2+rand.N(pause/2)) != nil {
			return ctx.Err()
		}
	default:
		return o.explain(verb, failure, attempt)
	}
	count(ctx, Traffic{Retries: 1})
	return nil
}

func isTransient(err error, attempt int) bool {
	var untrusted *tls.CertificateVerificationError
	if errors.As(err, new(brokenError)) {
		return !errors.As(err, &untrusted) && !errors.As(err, new(tls.RecordHeaderError))
	}
	switch codeOf(err) {
	case "SlowDown", "InternalError", "RequestTimeout", "ConditionalRequestConflict", "OperationAborted", "BadDigest", "IncompleteBody":
		return true
	case "ExpiredToken", "RequestTimeTooSkewed":
		// The SDK renews the credentials, or corrects its clock, for the next request.
		return attempt == 1
	}
	status := statusOf(err)
	return status >= 500 && status != http.StatusNotImplemented || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		status == http.StatusOK && errors.As(err, new(*smithy.DeserializationError))
}

// foundRegion notes the bucket's region if a request failed for having gone to another.
func (o object) foundRegion(ctx context.Context, failure error) bool {
	const header = "X-Amz-Bucket-Region"
	status := statusOf(failure)
	if status/100 != 3 && status != http.StatusBadRequest {
		return false
	}
	region := responseOf(failure).Header.Get(header)
	if code := codeOf(failure); region == "" && (status/100 == 3 || code == "AuthorizationHeaderMalformed" || code == "IllegalLocationConstraintException") {
		// HeadBucket names the region even when it is refused.
		if reply, err := o.api.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &o.bucket}, o.options); err == nil && reply.BucketRegion != nil {
			region = *reply.BucketRegion
		} else if response := responseOf(err); response != nil {
			region = response.Header.Get(header)
		}
	}
	if region == "" {
		return false
	}
	// Another request may have noted it since this one was sent.
	known, _ := o.regions.Swap(o.bucket, region)
	return known != region || status/100 == 3 || codeOf(failure) == "AuthorizationHeaderMalformed"
}

// linger returns a context that ends some time after ctx does.
func linger(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(lingerTime, cancel) })
	return lingering, func() { stop(); cancel() }
}

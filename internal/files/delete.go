package files

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/errs"
)

const (
	// deleteBatch is the most keys that S3 takes in a request.
	deleteBatch     = 1000
	parallelDeletes = 4
)

// Delete removes those of some objects on S3 that are there. They are all in one bucket.
func Delete(ctx context.Context, urls ...string) error {
	if len(urls) == 0 {
		return nil
	}
	o, err := locate(ctx, urls[0])
	if err != nil {
		return err
	}
	keys := make([]string, len(urls))
	for i, url := range urls {
		var inBucket bool
		if keys[i], inBucket = strings.CutPrefix(url, o.at("").url()); !inBucket || keys[i] == "" {
			return errs.New(errs.Internal, "%q is no object of bucket %q", url, o.bucket)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelDeletes)
	for batch := range slices.Chunk(keys, deleteBatch) {
		group.Go(func() error { return o.at(batch[0]).deleteKeys(ctx, batch) })
	}
	return group.Wait()
}

func (o object) deleteKeys(ctx context.Context, keys []string) error {
	return o.do(ctx, "remove", func() error {
		if len(keys) == 1 {
			_, err := o.api.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &o.bucket, Key: &keys[0]}, o.options)
			if codeOf(err) == "NoSuchKey" {
				return nil
			}
			return err
		}
		batch := &types.Delete{Quiet: aws.Bool(true)}
		for _, key := range keys {
			batch.Objects = append(batch.Objects, types.ObjectIdentifier{Key: &key})
		}
		reply, err := o.api.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: &o.bucket, Delete: batch}, o.options)
		if err != nil {
			return err
		}
		// A reply of 200 lists the keys that failed.
		for _, failure := range reply.Errors {
			switch code := aws.ToString(failure.Code); code {
			case "NoSuchKey":
			case "AccessDenied":
				return errs.New(errs.InsufficientPrivilege, "could not remove %q: %w", o.at(aws.ToString(failure.Key)).url(), deniedError{})
			default:
				return &smithy.GenericAPIError{Code: code, Message: aws.ToString(failure.Message)}
			}
		}
		return nil
	})
}

// OpenUpload is an upload to S3 that was begun, and neither completed nor aborted.
type OpenUpload struct {
	URL string
	// Begun is zero if the store does not say.
	Begun time.Time
	Abort func(context.Context) error
}

// OpenUploads lists those whose URLs begin with prefix.
func OpenUploads(ctx context.Context, prefix string) (open []OpenUpload, err error) {
	o, err := locate(ctx, prefix)
	if err != nil {
		return nil, err
	}
	input := &s3.ListMultipartUploadsInput{Bucket: &o.bucket, Prefix: &o.key}
	for {
		var reply *s3.ListMultipartUploadsOutput
		err := o.do(ctx, "list the unfinished uploads of", func() (err error) {
			reply, err = o.api.ListMultipartUploads(ctx, input, o.options)
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, upload := range reply.Uploads {
			if target := o.at(aws.ToString(upload.Key)); strings.HasPrefix(target.key, o.key) {
				abort := func(ctx context.Context) error { return target.abort(ctx, upload.UploadId) }
				open = append(open, OpenUpload{URL: target.url(), Begun: aws.ToTime(upload.Initiated), Abort: abort})
			}
		}
		if !aws.ToBool(reply.IsTruncated) {
			return open, nil
		}
		input.KeyMarker, input.UploadIdMarker = reply.NextKeyMarker, reply.NextUploadIdMarker
	}
}

func (o object) abort(ctx context.Context, id *string) error {
	return o.do(ctx, "abort the upload of", func() error {
		_, err := o.api.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: &o.bucket, Key: &o.key, UploadId: id}, o.options)
		if codeOf(err) == "NoSuchUpload" {
			return nil
		}
		return err
	})
}

package files

import (
	"context"
	"iter"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/weftdb/weft/internal/errs"
)

// List returns the objects on S3 whose URLs begin with prefix, at any depth, ordered by path.
// The markers that some tools make for folders are left out.
func List(ctx context.Context, prefix string) ([]File, error) {
	found, _, err := collect(pages(ctx, prefix, nil))
	return found, err
}

// ListLevel is List for the objects with no slash after prefix. For the others it returns their folders, which end in a slash.
func ListLevel(ctx context.Context, prefix string) (found []File, folders []string, err error) {
	return collect(pages(ctx, prefix, aws.String("/")))
}

// Dated is a file, and when the store's own clock says that it was written.
type Dated struct {
	File
	Modified time.Time
}

// ListDated is List with times, in the store's own order.
func ListDated(ctx context.Context, prefix string) (found []Dated, err error) {
	for page, err := range pages(ctx, prefix, nil) {
		if err != nil {
			return nil, err
		}
		for i, file := range page.files {
			found = append(found, Dated{file, page.modified[i]})
		}
	}
	return found, nil
}

// Now reads the clock of the store that holds a prefix, to the second. It lists the prefix, which should hold little.
func Now(ctx context.Context, prefix string) (time.Time, error) {
	for page, err := range pages(ctx, prefix, nil) {
		if err != nil || !page.answered.IsZero() {
			return page.answered, err
		}
	}
	return time.Time{}, errs.New(errs.IOError, "the store of %q does not say what time it is: its answers have no Date", prefix)
}

// Walk is List for a caller that may stop early. It goes in the store's own order, and an error is its last item.
func Walk(ctx context.Context, prefix string) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		for page, err := range pages(ctx, prefix, nil) {
			if err != nil {
				yield(File{}, err)
			}
			for _, file := range page.files {
				if !yield(file, nil) {
					return
				}
			}
		}
	}
}

type page struct {
	files []File
	// modified has a time for each file.
	modified []time.Time
	folders  []string
	answered time.Time
}

func collect(pages iter.Seq2[page, error]) (found []File, folders []string, err error) {
	for page, err := range pages {
		if err != nil {
			return nil, nil, err
		}
		found, folders = append(found, page.files...), append(folders, page.folders...)
	}
	slices.SortFunc(found, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	slices.Sort(folders)
	return slices.CompactFunc(found, func(a, b File) bool { return a.Path == b.Path }), slices.Compact(folders), nil
}

func pages(ctx context.Context, prefix string, delimiter *string) iter.Seq2[page, error] {
	return func(yield func(page, error) bool) {
		o, err := locate(ctx, prefix)
		if err != nil {
			yield(page{}, err)
			return
		}
		// XML cannot carry every key, so they are asked for escaped.
		input := &s3.ListObjectsV2Input{Bucket: &o.bucket, Prefix: &o.key, Delimiter: delimiter, EncodingType: types.EncodingTypeUrl}
		for {
			var reply *s3.ListObjectsV2Output
			err := o.do(ctx, "list", func() (err error) {
				reply, err = o.api.ListObjectsV2(ctx, input, o.options)
				return err
			})
			if err == nil {
				err = o.checkPage(reply, input.ContinuationToken)
			}
			if err != nil {
				yield(page{}, err)
				return
			}
			if !yield(o.pageOf(reply), nil) || !*reply.IsTruncated {
				return
			}
			input.ContinuationToken = reply.NextContinuationToken
		}
	}
}

// checkPage keeps some other service's page from passing for an empty bucket, and a listing from going round for ever.
func (o object) checkPage(reply *s3.ListObjectsV2Output, token *string) error {
	next := aws.ToString(reply.NextContinuationToken)
	if reply.IsTruncated == nil || *reply.IsTruncated && (next == "" || next == aws.ToString(token)) {
		return errs.New(errs.IOError, "could not list %q: %s gave an answer that is not S3's", o.url(), o.endpoint()).WithHint("Check AWS_ENDPOINT_URL.")
	}
	return nil
}

func (o object) pageOf(reply *s3.ListObjectsV2Output) page {
	var p page
	p.answered, _ = middleware.GetServerTime(reply.ResultMetadata)
	for _, entry := range reply.Contents {
		if key := unescape(entry.Key, reply.EncodingType); !strings.HasSuffix(key, "/") {
			p.files = append(p.files, File{Path: o.at(key).url(), Size: aws.ToInt64(entry.Size), ETag: bareETag(entry.ETag)})
			p.modified = append(p.modified, aws.ToTime(entry.LastModified))
		}
	}
	for _, entry := range reply.CommonPrefixes {
		p.folders = append(p.folders, o.at(unescape(entry.Prefix, reply.EncodingType)).url())
	}
	return p
}

// unescape undoes S3's escaping, in which a space is a plus, if the reply says that it was done.
func unescape(key *string, encoding types.EncodingType) string {
	if plain, err := url.QueryUnescape(aws.ToString(key)); err == nil && encoding == types.EncodingTypeUrl {
		return plain
	}
	return aws.ToString(key)
}

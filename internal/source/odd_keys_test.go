package source_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// literalBucket holds the keys that Amazon S3 can and SeaweedFS cannot. It lists them backwards, two to a page.
type literalBucket map[string][]byte

func (b literalBucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if isListing(r) {
		token, _ := strconv.Atoi(r.FormValue("continuation-token"))
		entries := b.entries(r.FormValue("prefix"), r.FormValue("delimiter"))[token:]
		fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%d</NextContinuationToken>%s</ListBucketResult>",
			len(entries) > 2, token+2, strings.Join(entries[:min(2, len(entries))], ""))
		return
	}
	data, found := b[strings.TrimPrefix(r.URL.Path, "/bucket/")]
	if !found {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("ETag", `"1"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func (b literalBucket) entries(prefix, delimiter string) (entries []string) {
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(b))) {
		rest, below := strings.CutPrefix(key, prefix)
		if name, _, deeper := strings.Cut(rest, "/"); below && deeper && delimiter != "" {
			entries = append(entries, "<CommonPrefixes><Prefix>"+prefix+name+"/</Prefix></CommonPrefixes>")
		} else if below {
			entries = append(entries, fmt.Sprintf(`<Contents><Key>%s</Key><Size>%d</Size><ETag>"1"</ETag></Contents>`, key, len(b[key])))
		}
	}
	return slices.Compact(entries)
}

func TestKeysThatNoDiskCouldHold(t *testing.T) {
	l := newLake(t)
	data := l.parquet("SELECT 1 AS a")
	long := "long/k=" + strings.Repeat("織", 300) + "/a.parquet"
	server := httptest.NewServer(literalBucket{
		"t": nil, "t/x": nil, "t/x/a.parquet": data, "t//b.parquet": data, "t/x//c.parquet": data, "t/../d.parquet": data, "t/./e.parquet": data,
		"both": data, "both/f.parquet": data, "/g.parquet": data, long: data,
	})
	defer server.Close()
	testenv.Setenv(t, services.Credentials{}.Environment(server.URL))
	l.dir = "s3://bucket"

	for _, location := range []string{"t", "t/", "t/*", "t/**/*.parquet"} {
		l.wantFiles(location, "t//b.parquet", "t/x//c.parquet", "t/x/a.parquet")
	}
	l.wantFiles("t//", "t//b.parquet")
	l.wantFiles("t/x//c.parquet", "t/x//c.parquet")
	l.wantFiles(l.path("/*.parquet"), "/g.parquet")
	l.wantFiles("both", "both")
	l.wantFiles("both/", "both/f.parquet")
	l.wantFiles("b*", "both", "both/f.parquet")
	m, files := l.discover("long")
	l.wantRows("SELECT length("+source.HiveSQL(files[0].Path, m.Columns[1])+")", "[[300]]")

	l.options.Allowed = must.Value(locations.Guard([]string{l.path("t")}, nil))
	if _, _, files, err := source.Discover(t.Context(), l.conn, l.path("t/.*/*.parquet"), &l.options); err == nil {
		t.Errorf("a glob climbed to %v", files)
	}
}

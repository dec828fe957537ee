package source_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func requestsOf(ctx context.Context, do func(context.Context)) int64 {
	var meter files.Meter
	do(files.WithMeter(ctx, &meter))
	return meter.Traffic().Requests
}

func isListing(r *http.Request) bool { return r.URL.Query().Has("list-type") }

func TestKeysAreNotEscapedOrPatterns(t *testing.T) {
	l := newBucketLake(t)
	data := l.parquet("SELECT 1 AS a")
	for _, decoy := range []string{"g1", "a b", "aA"} {
		l.write(decoy+"/decoy.parquet", data)
	}
	for _, folder := range []string{"g[1]", "g*", "g?", `it's "q" $1`, "a+b", "a%20b", "a%41", "100%", "織 [", "a&b#c"} {
		key := folder + "/" + folder + ".parquet"
		l.write(key, data)
		for _, location := range []string{folder, folder + "/", key, folder + "/*.parquet"} {
			l.wantFiles(location, key)
		}
	}
}

func TestMarkersOfFoldersAreNoFiles(t *testing.T) {
	l := newBucketLake(t)
	for _, marker := range []string{"t/", "t/k=1/", "t/k=2_$folder$", "t_$folder$", "void/"} {
		l.write(marker, nil)
	}
	l.put("t/k=1/a.parquet", "SELECT 1 AS a")
	for _, location := range []string{"", "t", "t/", "t/*", "t*", "t/*/*"} {
		l.wantFiles(location, "t/k=1/a.parquet")
	}
	l.wantFiles(l.bucket.URL, "t/k=1/a.parquet")
	l.wantRefusal(l.path("void"), errs.UndefinedFile)
	l.write("empty.parquet", nil)
	l.wantRefusal(l.path("empty.parquet"), errs.BadFileFormat, "it is empty")
}

func TestABucketGivesWhatADiskDoes(t *testing.T) {
	disk, bucket := newLake(t), newBucketLake(t)
	for i, folder := range []string{"n=1/day=2025-01-01/s=a%20b", "n=NULL/day=2025-01-02/s=7"} {
		data := disk.parquet(fmt.Sprintf("SELECT i + %d AS i, 'é' || i AS text, {x: [i]} AS nested, 'hidden' AS N FROM range(5000) t(i)", 9000*i))
		disk.write("d/"+folder+"/part", data)
		bucket.write("d/"+folder+"/part", data)
	}
	want, wantFiles := disk.discover("d")
	got, gotFiles := bucket.discover("d")
	if !reflect.DeepEqual(got.Columns, want.Columns) || fmt.Sprint(got.Source.HiveKeys) != "[day n s]" {
		t.Fatalf("got %v with the keys %v, want %v", got.Columns, got.Source.HiveKeys, want.Columns)
	}
	for i, file := range gotFiles {
		if fmt.Sprint(file.RowGroups) != "[2048 2048 904]" || file.Footer == 0 || file.Footer != wantFiles[i].Footer {
			t.Errorf("got %+v, want the like of %+v", file, wantFiles[i])
		}
	}
	for _, column := range got.Columns[:2] {
		stats := must.Value(source.FooterStats(t.Context(), bucket.conn, nil, got, gotFiles, column))
		if stats[1][2] == nil || !reflect.DeepEqual(stats, must.Value(source.FooterStats(t.Context(), disk.conn, nil, want, wantFiles, column))) {
			t.Errorf("the statistics of %s differ", column.Name)
		}
	}

	bucket.put("changed.parquet", "SELECT 1 AS n")
	m, listed := bucket.discover("changed.parquet")
	bucket.put("changed.parquet", "SELECT 2 AS n")
	_, err := source.FooterStats(t.Context(), bucket.conn, nil, m, listed, m.Columns[0])
	bucket.wantError(err, errs.WrongState, "changed.parquet", "has changed")
}

func TestAFileCostsOneRequest(t *testing.T) {
	// The folder above is asked for the marks of Delta Lake and Hudi.
	const count, marks = 100, 2
	l := newBucketLake(t)
	data := l.parquet("SELECT hash(i) AS a FROM range(20000) t(i)")
	for i := range count {
		l.write(fmt.Sprintf("d/k=%d/part%s", i, []string{"", ".parquet"}[i%2]), data)
	}
	before := l.bucket.Traffic()
	m, listed := l.discover("d/")
	after := l.bucket.Traffic()
	if requests, bytes := after.Requests-before.Requests, after.BytesRead-before.BytesRead; requests != count+1+marks || bytes > count*int64(len(data))/4 {
		t.Errorf("%d files took %d requests and %d bytes", len(listed), requests, bytes)
	}
	checking := func(ctx context.Context) { must.Succeed(source.Check(ctx, listed)) }
	if n := requestsOf(t.Context(), checking); n != 1 {
		t.Errorf("checking them took %d requests", n)
	}
	for _, want := range []int64{count, 0} {
		if n := requestsOf(t.Context(), func(ctx context.Context) { must.Value(source.FooterStats(ctx, l.conn, nil, m, listed, m.Columns[0])) }); n != want {
			t.Errorf("their statistics took %d requests, want %d", n, want)
		}
	}
}

func TestALongFooterAndAFileInParts(t *testing.T) {
	l := newBucketLake(t)
	var columns []string
	for i := range 500 {
		columns = append(columns, fmt.Sprintf("i + %d AS c%[1]d", i))
	}
	upload := must.Value(files.Create(t.Context(), l.path("d/wide.parquet")))
	defer upload.Abort()
	must.Value(upload.Write(l.parquet("SELECT " + strings.Join(columns, ", ") + " FROM range(5000) t(i)")))
	must.Succeed(upload.Commit())
	m, listed := l.discover("d")
	if file := listed[0]; len(m.Columns) != 500 || file.Rows() != 5000 || file.Size-file.Footer < file.Size/256 || file.Size < 8<<20 {
		t.Errorf("got %d columns and %+v", len(m.Columns), file)
	}
	must.Succeed(source.Check(t.Context(), listed))
}

func TestAKeyNeedsNoRightToList(t *testing.T) {
	l := newBucketLake(t)
	data := l.parquet("SELECT 1 AS a")
	for i := range 40 {
		l.write(fmt.Sprintf("d/[%d].parquet", i), data)
	}
	_, listed := l.discover("d")
	l.bucket.SetRule(func(r *http.Request) services.Fault {
		if isListing(r) {
			return services.Deny
		}
		return services.Pass
	})
	l.wantFiles("d/[7].parquet", "d/[7].parquet")
	l.wantRefusal(l.path("d"), errs.InsufficientPrivilege, "could not list", "access denied")
	must.Succeed(source.Check(t.Context(), listed))
	l.remove("d/[7].parquet")
	l.wantError(source.Check(t.Context(), listed), errs.UndefinedFile, "[7].parquet")
}

func TestAFileReplacedAfterItsListingIsAnError(t *testing.T) {
	l := newBucketLake(t)
	l.put("d/a.parquet", "SELECT 1 AS a")
	other := l.parquet("SELECT 2 AS a")
	var replaced atomic.Bool
	l.bucket.SetRule(func(r *http.Request) services.Fault {
		if strings.HasSuffix(r.URL.Path, "a.parquet") && !replaced.Swap(true) {
			l.write("d/a.parquet", other)
		}
		return services.Pass
	})
	l.wantRefusal(l.path("d"), errs.WrongState, "a.parquet", "has changed")
}

func TestFailuresOfS3AreNamed(t *testing.T) {
	l := newBucketLake(t)
	l.put("d/a.parquet", "SELECT 1 AS a")
	refused := func(code, phrase string) {
		t.Helper()
		for _, name := range []string{"d", "d/", "d/a.parquet", "d/*.parquet"} {
			l.wantRefusal(l.path(name), code, phrase)
		}
	}
	l.wantRefusal("s3://no-such-bucket/d", errs.UndefinedFile, `bucket "no-such-bucket" does not exist`)
	for _, location := range []string{"s3://", "s3:///d", "s3://*/d", l.path("d/../d"), l.path("./d"), l.path(`d\..\d`)} {
		l.wantRefusal(location, errs.InvalidParameter)
	}
	l.bucket.SetRule(services.Always(services.Deny))
	refused(errs.InsufficientPrivilege, "access denied")
	l.bucket.SetRule(services.Every(2, services.SlowDown, services.CutBody))
	l.wantFiles("d", "d/a.parquet")
	l.bucket.SetRule(nil)

	l.bucket.Become(services.Credentials{AccessKey: l.bucket.Seaweed.Admin.AccessKey, SecretKey: "wrong"})
	refused(errs.InsufficientPrivilege, "rejected the credentials")
	l.bucket.Become(services.Credentials{})
	refused(errs.InsufficientPrivilege, "no AWS credentials")
	closed := services.ClosedAddress
	testenv.Setenv(t, append(l.bucket.Seaweed.Admin.Environment("http://"+closed), "AWS_MAX_ATTEMPTS=1"))
	refused(errs.IOError, closed)
}

func TestGuardKeepsToTheAllowedPrefixes(t *testing.T) {
	l := newBucketLake(t)
	for _, name := range []string{"in/a.parquet", "in/store/data/b.parquet", "in/store2/c.parquet", "inner/d.parquet", "IN/e.parquet"} {
		l.put(name, "SELECT 1 AS a")
	}
	for _, slash := range []string{"", "/"} {
		l.options.Allowed = must.Value(locations.Guard([]string{"/", l.path("in" + slash)}, []string{l.path("in/store" + slash)}))
		for _, location := range []string{"in", "in/", "in/*", "in/**/*.parquet"} {
			l.wantFiles(location, "in/a.parquet", "in/store2/c.parquet")
		}
		l.wantRefusal(l.path("in/store"), errs.UndefinedFile)
		before := l.bucket.Traffic()
		for _, location := range []string{
			l.dir, l.path("inner"), l.path("IN"), l.path("in*"), l.path("*/d.parquet"), l.path("/in"), l.dir + "2/in", "s3://" + strings.ToUpper(l.bucket.Name) + "/in",
		} {
			l.wantRefusal(location, errs.InsufficientPrivilege, "outside the allowed locations")
		}
		if l.bucket.Traffic() != before {
			t.Error("a refused location was looked at")
		}
		l.wantError(l.options.Allowed(l.path("in/../inner")), errs.InsufficientPrivilege)
		if err := l.options.Allowed(l.path("in//store")); err != fs.SkipDir { //nolint:errorlint // It is never wrapped.
			t.Errorf("another spelling of the store gave %v", err)
		}
	}
}

func TestAPublicBucketNeedsNoCredentials(t *testing.T) {
	l := newLake(t)
	l.bucket = testenv.PublicS3(t)
	l.dir = l.bucket.URL
	l.put("d/a.parquet", "SELECT 1 AS a")
	l.bucket.Become(services.Credentials{})
	for _, location := range []string{"d", "d/a.parquet", "*/*.parquet"} {
		l.wantFiles(location, "d/a.parquet")
	}
}

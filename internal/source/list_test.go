package source_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/locations"
	"github.com/weftdb/weft/internal/source"
	"github.com/weftdb/weft/internal/testenv/must"
)

func TestFoldersFilesAndGlobs(t *testing.T) { onDiskAndS3(t, foldersFilesAndGlobs) }

func foldersFilesAndGlobs(l *lake) {
	data := l.parquet("SELECT 1 AS a")
	for _, name := range []string{
		"d/a.parquet", "d/x/b.PARQUET", "d/x/y/c.parquet", "d/z/000000_0",
		"d/.hidden.parquet", "d/_temporary/e.parquet", "d/a.parquet.bak", "p/_k=1/f.parquet", "d2/g.parquet", "d.parquet",
	} {
		l.write(name, data)
	}
	l.write("d/_SUCCESS", nil)
	l.write("d/x/README", []byte("about the data"))

	l.wantFiles("d", "d/a.parquet", "d/x/b.PARQUET", "d/x/y/c.parquet", "d/z/000000_0")
	l.wantFiles("d/**", "d/a.parquet", "d/x/b.PARQUET", "d/x/y/c.parquet", "d/z/000000_0")
	l.wantFiles("d/z/", "d/z/000000_0")
	l.wantFiles("d?", "d2/g.parquet")
	l.wantFiles("*/*/y", "d/x/y/c.parquet")
	l.wantFiles("d/*.parquet", "d/a.parquet")
	l.wantFiles("d/**/*.parquet", "d/a.parquet", "d/x/y/c.parquet")
	l.wantFiles("d/**/**/c.parque?", "d/x/y/c.parquet")
	l.wantFiles("d/[!ax]", "d/z/000000_0")
	l.wantFiles("d/a.parquet.bak", "d/a.parquet.bak")
	l.wantFiles("d/_temporary", "d/_temporary/e.parquet")
	l.wantFiles("p", "p/_k=1/f.parquet")

	l.write("empty/_SUCCESS", nil)
	l.write("text/README.md", nil)
	l.write("text/a.csv", []byte("a,b\n1,2\n"))
	l.wantRefusal(l.path("none"), errs.UndefinedFile, l.path("none"), "does not exist")
	l.wantRefusal(l.path("d/a.parq"), errs.UndefinedFile, "does not exist")
	l.wantRefusal(l.path("none/*.parquet"), errs.UndefinedFile, "does not exist")
	l.wantRefusal(l.path("empty"), errs.UndefinedFile, l.path("empty"), "no Parquet, Arrow, Avro, CSV or JSON files")
	l.wantRefusal(l.path("text/*.parquet"), errs.UndefinedFile, "no Parquet, Arrow, Avro, CSV or JSON files")
	l.wantRefusal(l.path("text/[a"), errs.InvalidParameter, "[a")
	l.write("packed/a.csv.bz2", []byte("BZh91AY&SY"))
	l.wantRefusal(l.path("packed"), errs.FeatureNotSupported, "a.csv.bz2", "bzip2")
	l.write("p/metadata/notes.txt", []byte("about the data"))
	l.wantFiles("p/_k=1", "p/_k=1/f.parquet")
	for format, telltale := range map[string]string{"Delta Lake": "_delta_log/0.json", "Hudi": ".hoodie/x", "Iceberg": "metadata/v1.metadata.json"} {
		l.write(format+"/"+telltale, []byte("{}"))
		l.write(format+"/part-0.parquet", data)
		l.write(format+"/data/k=1/part-0.parquet", data)
		for _, inside := range []string{"", "/part-*.parquet", "/part-0.parquet", "/data", "/d*/*/*.parquet", "/data/k=1/", "/data/k=1/*", "/data/k=1/part-0.parquet"} {
			l.wantRefusal(l.path(format+inside), errs.FeatureNotSupported, "in the "+format+" format")
		}
	}
}

func TestLinksAndRelativePaths(t *testing.T) {
	l := newLake(t)
	l.put("d/x/a.parquet", "SELECT 1")
	l.put("p/b.parquet", "SELECT 1")
	must.Succeed(os.Symlink("..", l.path("d/x/loop")))
	must.Succeed(syscall.Mkfifo(l.path("d/pipe"), 0o666))
	l.wantFiles("d", "d/x/a.parquet")
	l.wantFiles("d/**/*.parquet", "d/x/a.parquet")
	l.wantFiles("d/x/../../p/", "p/b.parquet")
	t.Chdir(l.path("d"))
	if src, _, _, err := source.Discover(t.Context(), l.conn, "../p", nil); err != nil || src.Location != l.path("p") {
		t.Errorf("got %+v, %v", src, err)
	}
}

func TestNamesAreNotPatternsOrSQL(t *testing.T) {
	l := newLake(t)
	l.put("g1/f.parquet", "SELECT 'decoy' AS a")
	for _, folder := range []string{"g[1]", "g*", "g?", `it's "q" $1`, `b\[1]`, "織 ["} {
		l.put(folder+"/f.parquet", "SELECT 'mine' AS a")
		for _, location := range []string{folder, folder + "/f.parquet", folder + "/*.parquet"} {
			m, files := l.discover(location)
			l.wantRows(source.ScanSQL(m, files), "[[mine]]")
			l.wantRows("FROM read_parquet("+source.FileList([]string{files[0].Path})+")", "[[mine]]")
		}
	}
}

func TestBadLocations(t *testing.T) {
	l := newLake(t)
	must.Succeed(os.Mkdir(l.path("broken"), 0o777))
	must.Succeed(os.Symlink("nowhere", l.path("broken/k=1")))
	must.Succeed(syscall.Mkfifo(l.path("pipe.parquet"), 0o666))

	l.wantRefusal("", errs.InvalidParameter)
	for _, scheme := range []string{"hdfs://", "https://", "s3a://", "S3://", "gs://", "file://"} {
		l.wantRefusal(scheme+"bucket/trips", errs.FeatureNotSupported, scheme)
	}
	l.wantRefusal(l.path("broken"), errs.UndefinedFile, "broken/k=1")
	l.wantRefusal(l.path("pipe.parquet"), errs.WrongObjectType, "pipe.parquet")
	if os.Geteuid() != 0 {
		must.Succeed(os.Mkdir(l.path("locked"), 0))
		l.wantRefusal(l.path("locked"), errs.InsufficientPrivilege, l.path("locked"))
	}
}

func TestOneBadFileAmongGoodOnesIsNamed(t *testing.T) { onDiskAndS3(t, oneBadFileIsNamed) }

func oneBadFileIsNamed(l *lake) {
	good := l.parquet("SELECT hash(i) AS a FROM range(10000) t(i)")
	l.write("d/a.parquet", good)
	l.write("d/c.parquet", good)
	l.write("d/b.parquet", nil)
	l.wantFiles("d", "d/a.parquet", "d/c.parquet")
	l.wantRefusal(l.path("d/b.parquet"), errs.BadFileFormat, "it is empty")
	end := len(good) - 8
	for phrase, data := range map[string][]byte{
		"is not Parquet": []byte("<html>Not found</html>"),
		"cut short":      good[:len(good)/2],
		"does not hold":  slices.Concat(good[:100], good[len(good)-2000:]),
		"longer than":    slices.Concat(good[:end], []byte("\xff\xff\xff\x7fPAR1")),
		"could not read": slices.Concat(good[:end-300], bytes.Repeat([]byte{0xFF}, 300), good[end:]),
	} {
		l.write("d/b.parquet", data)
		l.wantRefusal(l.path("d"), errs.BadFileFormat, l.path("d/b.parquet"), phrase)
	}
}

func TestGuardKeepsToTheAllowedFolders(t *testing.T) {
	l := newLake(t)
	for _, name := range []string{"in/d/a.parquet", "in/d/store/data/b.parquet", "in/d/cache/part", "inner/c.parquet", "out/sub/e.parquet"} {
		l.put(name, "SELECT 1 AS a")
	}
	must.Succeed(os.Mkdir(l.path("in/holder"), 0o777))
	for link, target := range map[string]string{
		"alias": "in", "in/same": "d", "in/exit": "../out/sub", "in/dangling": "../out/none",
		"in/holder/e.parquet": l.path("out/sub/e.parquet"),
	} {
		must.Succeed(os.Symlink(target, l.path(link)))
	}
	l.options.Allowed = must.Value(locations.Guard([]string{l.path("alias")}, []string{l.path("in/d/store")}, l.path("in/d/cache")))

	l.wantFiles("in/d", "in/d/a.parquet")
	l.wantFiles("in/same/**/*.parquet", "in/same/a.parquet")
	l.wantFiles("in/d/store/data", "in/d/store/data/b.parquet")
	l.wantRefusal(l.path("in/same/cache/part"), errs.InsufficientPrivilege, "Weft's own files")
	for _, location := range []string{
		"out", "out/none", "out/*/*.parquet", "*", "inner", "in/../out", "in/exit", "in/exit/..", "in/exit/none",
		"in/dangling", "in/holder", "in/holder/*.parquet", "in/e*/e.parquet", "in/*/../../out",
	} {
		l.wantRefusal(l.path(location), errs.InsufficientPrivilege, "outside the allowed locations")
	}
}

func TestCheckNoticesChanges(t *testing.T) {
	onDiskAndS3(t, func(l *lake) {
		data := l.parquet("SELECT 1 AS a")
		for i := range 40 {
			l.write(fmt.Sprintf("d/%02d.parquet", i), data)
		}
		_, files := l.discover("d")
		must.Succeed(source.Check(l.Context(), files))
		l.put("d/07.parquet", "SELECT 2 AS a")
		if l.bucket == nil {
			must.Succeed(os.Chtimes(files[7].Path, time.Time{}, time.Unix(1e9, 0)))
		}
		l.wantError(source.Check(l.Context(), files), errs.WrongState, files[7].Path)
		l.wantError(source.Check(l.Context(), files[6:8]), errs.WrongState, files[7].Path)
		l.remove("d/00.parquet")
		files = slices.Delete(files, 7, 8)
		l.wantError(source.Check(l.Context(), files), errs.UndefinedFile, files[0].Path, "has gone")
		l.wantError(source.Check(l.Context(), files[:1]), errs.UndefinedFile, files[0].Path, "has gone")
	})
}

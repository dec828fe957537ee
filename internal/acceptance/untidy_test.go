package acceptance

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// withSourcesOnDiskAndS3 runs a test in a lab of each kind.
func withSourcesOnDiskAndS3(t *testing.T, test func(*lab)) {
	t.Parallel()
	t.Run("disk", func(t *testing.T) { test(newLab(t, inMemory)) })
	t.Run("s3", func(t *testing.T) { test(openLab(t, testenv.S3(t), engine.Config{}, nil)) })
}

// publishFolder is publish for a folder of the lab.
func (l *lab) publishFolder(name string) string {
	if l.bucket == nil {
		return l.path(name)
	}
	must.Check(l, filepath.WalkDir(l.path(name), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			l.bucket.PutFile(strings.TrimPrefix(path, l.dir+"/"), path)
		}
		return err
	}))
	return l.bucket.URL + "/" + name + "/"
}

func TestUntidySourcesGiveTheRowsOfATidyOne(t *testing.T) {
	const given = "WITH (types = 'zip text, N integer, \"ts\" timestamp, at timestamp with time zone, raw varchar(10), tags bigint[]')"
	options := map[string]string{"hive": "", "odd_keys": "WITH (types = 'month int')"}
	for _, format := range []string{"parquet", "arrow", "avro"} {
		options[format+"_widened"], options[format+"_narrowed"], options[format+"_typed"] = "", "", given
	}
	withSourcesOnDiskAndS3(t, func(l *lab) {
		testenv.Python(l.T, "fastavro")
		l.pyarrow("untidy.py", l.dir)
		l.speak("duckdb")
		l.weft("SET TimeZone = 'Asia/Kolkata'")
		for name, with := range options {
			if strings.HasSuffix(name, "_narrowed") && (l.bucket != nil || name != "parquet_narrowed") {
				continue
			}
			l.run(name, func(l *lab) {
				l.copyPlain(l.path(name + ".parquet"))
				l.weft("DROP DATASET IF EXISTS d")
				l.weft("CREATE DATASET d FROM '%s' %s", l.publishFolder(name), with)
				l.filtersLikePlain(2)
				l.weft("CREATE INDEX ON d (id)")
				if name != "odd_keys" {
					l.weft("CREATE INDEX ON d (n)")
					l.answersLikePlain("SELECT id FROM $table WHERE n IN (2, 7, 10) ORDER BY id")
				}
				l.answersLikePlain("SELECT count(COLUMNS(*)) FROM (SELECT id, 1 FROM $table WHERE id = 3)")
				l.weft("STRUCTURE DATASET d PARTITION BY id")
				l.filtersLikePlain(1)
			})
		}
	})
}

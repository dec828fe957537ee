package acceptance

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/internal/types"
)

const lookupsPerSeed, rowsPerPart = 40, 60

var lookupSeeds = flag.Uint64("lookup-seeds", 2, "how many random datasets of each form are looked up in")

// keyKinds are those of which a format's writer here can make a key.
func keyKinds(form string) (kinds []columnKind) {
	for _, c := range append(slices.Clone(columnKinds),
		columnKind{"span", types.Of(types.Interval), other, []string{"to_days((n // 50)::INT) + to_hours(n % 50)", "to_months((n // 60)::INT) + to_days((n % 60)::INT)"}, []string{"30 days", "1 month", "720 hours"}},
		columnKind{"raw", types.Of(types.Blob), other, []string{"encode(n::VARCHAR)"}, []string{"", "a"}},
	) {
		if form == "arrow" || form == "avro" {
			c.rare = slices.DeleteFunc(slices.Clone(c.rare), func(value string) bool { return strings.HasSuffix(value, "infinity") })
		}
		if form != "avro" || avroTypes[c.typ.ID] != "" {
			kinds = append(kinds, c)
		}
	}
	return kinds
}

// writeInBlocks writes rows, which have a column part, to a folder, in blocks of one part each.
func (l *lab) writeInBlocks(form, folder, rows string) {
	must.Check(l, os.MkdirAll(folder, 0o777))
	if form != "arrow" && form != "avro" {
		l.duck("COPY (%s) TO '%s' (FORMAT parquet, PARTITION_BY (part))", rows, folder)
		return
	}
	l.duck("COPY (%s) TO '%s.parquet'", rows, folder)
	l.speak("duckdb")
	for half, condition := range []string{"id < 1200", "id >= 1200"} {
		some, path := fmt.Sprintf("SELECT * FROM read_parquet('%s.parquet') WHERE %s ORDER BY id", folder, condition), fmt.Sprintf("%s/%d.%s", folder, half, form)
		if form == "avro" {
			l.writeAvro(path, some, rowsPerPart)
		} else {
			l.weft("COPY (%s) TO '%s' (FORMAT arrow, STATS (id), BATCH_SIZE %d)", some, path, rowsPerPart)
		}
	}
}

func (l *lab) upload(bucket *testenv.Bucket, folder string) string {
	must.Check(l, filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			bucket.PutFile(filepath.Base(folder)+strings.TrimPrefix(path, folder), path)
		}
		return err
	}))
	return bucket.URL + "/" + filepath.Base(folder)
}

// newLookups makes the dataset d, a table plain of what a scan of it gives, and some keys.
func (l *lab) newLookups(seed uint64, form string, bucket *testenv.Bucket) lookups {
	d, kinds := newDice(seed), keyKinds(form)
	order, rows := d.Perm(len(kinds)), 1500+d.IntN(1500)
	g := lookups{dice: d, first: kinds[order[0]], second: kinds[order[1]], included: kinds[order[2]], dialect: pick(d, "postgres", "postgres", "duckdb")}
	made := fmt.Sprintf("SELECT i AS id, %s, %s, %s, 'note ' || i AS note, i // %d AS part FROM range(%d) t(i)",
		d.column(g.first, rows), d.column(g.second, rows), d.column(g.included, rows), rowsPerPart, rows)
	source, zone := l.path(fmt.Sprint(form, seed)), d.zone()
	l.Cleanup(func() {
		if l.Failed() {
			l.Logf("%s\nin %s and the %s dialect", made, zone, g.dialect)
		}
	})
	if l.writeInBlocks(form, source, made); bucket != nil {
		source = l.upload(bucket, source)
	}
	l.speak("duckdb")
	l.weft("SET TimeZone = '%s'", zone)
	for _, relation := range []string{"DATASET IF EXISTS d", "DATASET IF EXISTS key_set", "TABLE IF EXISTS plain", "TABLE IF EXISTS keys"} {
		l.weft("DROP %s CASCADE", relation)
	}
	l.weft("CREATE DATASET d FROM '%s'", source)
	l.weft("CREATE TABLE plain AS SELECT * FROM d")
	columns := fmt.Sprintf("%s AS a, %s AS b, %s AS c", g.first.name, g.second.name, g.included.name)
	l.weft("CREATE TABLE keys AS SELECT id AS n, %s FROM plain, range(2) twice(i) WHERE hash(id, %d) %% 400 <= 1 - i OR id = 3", columns, seed)
	l.weft("INSERT INTO keys (n) VALUES (0)")
	l.weft("CREATE DATASET key_set AS SELECT * FROM keys")
	if form == "structured" {
		l.weft("STRUCTURE DATASET d PARTITION BY %s WITH (row_group_size = %d)", pick(d, "id", "id, note", g.second.name+", id"), rowsPerPart)
	}
	l.weft("CREATE INDEX main ON d (%s, %s) INCLUDE (%s, id)", g.first.name, g.second.name, g.included.name)
	if d.IntN(2) == 0 {
		l.weft("CREATE INDEX ON d (%s)", pick(d, g.first.name, g.second.name, "part, "+g.first.name))
	}
	l.speak(g.dialect)
	for relation, entries := range map[string]string{"d": "dataset_index('main')", "plain": "plain"} {
		l.weft("CREATE VIEW %s_view AS SELECT *, upper(note)::varchar(20) AS loud FROM %[1]s WHERE id %% 10 <> 1", relation)
		l.weft("CREATE VIEW %s_entries AS SELECT %s, %s, %s, id FROM %s", relation, g.first.name, g.second.name, g.included.name, entries)
	}
	g.samples = l.weft("SELECT p.%s::text, p.%s::text, p.%s::text FROM plain p WHERE id %% 4 = 0 ORDER BY p.%[1]s, id", g.first.name, g.second.name, g.included.name)
	return g
}

// usesIndex asks EXPLAIN.
func (l *lab) usesIndex(q query) bool {
	plan, err := l.answerOf(query{text: "EXPLAIN " + q.text, args: q.args}, "d")
	must.Check(l, err)
	return slices.ContainsFunc(plan.rows, func(row []any) bool { return strings.HasPrefix(row[0].(string), "  Index: ") })
}

func (l *lab) compareLookups(g lookups) (indexed int) {
	for compared, refused := 0, 0; compared < lookupsPerSeed; {
		q := g.next()
		want, err := l.answerOf(q, "plain")
		if err != nil {
			if refused++; refused > 2*lookupsPerSeed {
				l.Fatalf("a plain scan refuses most queries, such as %s\n%v", q.on("plain"), err)
			}
			continue
		}
		compared++
		got, err := l.answerOf(q, "d")
		fault := fmt.Sprint(err)
		if err == nil {
			fault = q.difference(got, want)
		}
		if fault != "" {
			l.Errorf("%s %.200q\n%s", q.on("d"), q.args, fault)
		} else if l.usesIndex(q) {
			indexed++
		}
	}
	return indexed
}

// For a long run: go test ./internal/acceptance -run LookupsEqual -v -timeout 0 -lookup-seeds 100
func TestLookupsEqualAScan(t *testing.T) {
	t.Parallel()
	forms := []string{"parquet", "avro", "arrow", "structured"}
	for place, where := range []string{"local", "S3"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			var bucket *testenv.Bucket
			seeds := *lookupSeeds
			if where == "S3" {
				bucket, seeds = testenv.S3(t), (seeds+3)/4
			}
			l := newLab(t, inMemory)
			for i, form := range forms {
				indexed, ran := 0, 0
				for seed := *firstSeed; seed < *firstSeed+seeds; seed++ {
					l.run(fmt.Sprint(form, seed), func(l *lab) {
						indexed, ran = indexed+l.compareLookups(l.newLookups(8*seed+uint64(4*place+i), form, bucket)), ran+lookupsPerSeed
					})
				}
				if t.Logf("%s: %d of %d queries used an index", form, indexed, ran); indexed < ran/3 {
					t.Error("that is too few")
				}
			}
		})
	}
}

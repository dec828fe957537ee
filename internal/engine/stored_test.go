package engine_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/testenv/must"
)

var addFixture = flag.Bool("add-fixture", false, "add the fixture of the present format to testdata/stored")

// A fixture is a data folder, with its store, and a lake of source files. Manifests name those by absolute path and know them
// by their time, so the archive has them at a made-up path, and every one is given the same time.
const fixtureHome = "/fixture"

var lakeTime = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

func fixturePath(format int) string { return fmt.Sprintf("testdata/stored/format-%d.zip", format) }

const rideRows = `SELECT i AS id, timestamp '2025-01-01' + i * interval '1 hour' AS at, (i * 37 %% 100)::float8 AS lat, (i * 11 %% 50)::float8 AS lon,
	(ARRAY['card', 'cash', 'app'])[1 + i %% 3] AS payment, (i %% 40 + 0.25)::numeric(6, 2) AS fare FROM generate_series(%d, %d) i`

// addRides puts a file in the lake by way of another folder, since Weft never writes to a source.
func addRides(t *testing.T, s *server, dir string, from, to int) {
	written, placed := filepath.Join(dir, "export.parquet"), fmt.Sprintf("%s/lake/rides-%d.parquet", dir, from)
	succeed(t, must.Checked(s.connect(t, "", nil))(t), "COPY ("+rideRows+") TO '%s'", from, to, written)
	must.Check(t, errors.Join(os.MkdirAll(dir+"/lake", 0o777), os.Rename(written, placed), os.Chtimes(placed, lakeTime, lakeTime)))
}

func makeFixture(t *testing.T) {
	dir := newFolder(t)
	s := startServer(t, configIn(dir))
	conn := must.Checked(s.connect(t, "", nil))(t)
	addRides(t, s, dir, 1, 6000)
	succeed(t, conn, `STRUCTURE DATASET rides FROM '%s/lake' PARTITION BY at, (lat, lon) SUMMARIZE BY payment WITH (row_group_size = 1000, time_grain = 'month');
		CREATE INDEX rides_by_id ON rides (id) INCLUDE (fare)`, dir)
	addRides(t, s, dir, 6001, 6100)
	succeed(t, conn, `REFRESH DATASET rides; VACUUM DATASET rides RETAIN '0'; COMMENT ON TABLE rides IS 'From the lake';
		CREATE SCHEMA shop;
		STRUCTURE DATASET shop.draft AS (SELECT i, i * i AS square FROM generate_series(1, 100) i) PARTITION BY i;
		ALTER TABLE shop.draft RENAME TO squares; INSERT INTO shop.squares VALUES (101, 10201);
		CREATE DATASET plain AS SELECT 'kept' AS word; CREATE DATASET gone AS SELECT 1 AS i; DROP DATASET gone;
		CREATE VIEW takings AS SELECT payment, sum(fare) AS total FROM rides GROUP BY payment;
		CREATE TABLE shop.prices (id serial PRIMARY KEY, price numeric NOT NULL UNIQUE CHECK (price > 0), unit text DEFAULT upper('eur'));
		INSERT INTO shop.prices (price) VALUES (1.50), (123456789012345678901234567890123456789012.125);
		CREATE INDEX ON shop.prices (unit); CREATE USER ann PASSWORD 'secret'`)
	s.stop()
	relocate(t, dir, dir, fixtureHome)

	// A fixture stands for what users have on their disks, and so is never replaced.
	file := must.Checked(os.OpenFile(fixturePath(manifest.Format), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666))(t)
	archive := zip.NewWriter(file)
	must.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "lock") || entry.Name() == ".weft-reserve" {
			return err
		}
		data := must.Checked(os.ReadFile(filepath.Join(dir, name)))(t)
		if bytes.Contains(data, []byte(dir)) {
			t.Errorf("%s has a path of this machine", name)
		}
		_, err = must.Checked(archive.Create(name))(t).Write(data)
		return err
	}))
	must.Check(t, errors.Join(archive.Close(), file.Close()))
}

// relocate changes where the manifests and receipts of a fixture say that its lake is.
func relocate(t *testing.T, dir, from, to string) {
	for _, path := range slices.Concat(must.Checked(filepath.Glob(dir+"/data/store/catalog/*/*"))(t), must.Checked(filepath.Glob(dir+"/data/store/latest/*.done"))(t)) {
		var file struct {
			Format int
			Body   json.RawMessage
		}
		must.Check(t, json.Unmarshal(must.Checked(os.ReadFile(path))(t), &file))
		body := bytes.ReplaceAll(file.Body, []byte(from+"/lake"), []byte(to+"/lake"))
		must.Check(t, os.WriteFile(path, fmt.Appendf(nil, `{"format":%d,"crc32c":%d,"body":%s}`+"\n", file.Format, store.Checksum(body), body), 0o666))
	}
}

// copyFixture returns a folder with a copy of a fixture.
func copyFixture(t *testing.T, format int) string {
	dir, archive := newFolder(t), must.Checked(zip.OpenReader(fixturePath(format)))(t)
	defer archive.Close()
	must.Check(t, os.CopyFS(dir, archive))
	for _, path := range must.Checked(filepath.Glob(dir + "/lake/*"))(t) {
		must.Check(t, os.Chtimes(path, lakeTime, lakeTime))
	}
	relocate(t, dir, fixtureHome, dir)
	return dir
}

func TestTheFixtureOfEachFormatOpensAndGoesOn(t *testing.T) {
	if *addFixture {
		makeFixture(t)
	}
	for format := 1; format <= manifest.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			dir := copyFixture(t, format)
			s := startServer(t, configIn(dir))
			checkFixtureAnswers(t, s)
			conn := must.Checked(s.connect(t, "", nil))(t)
			expect(t, conn, "3", "REFRESH DATASET rides; SELECT version FROM weft_datasets WHERE name = 'rides'")
			addRides(t, s, dir, 6101, 6200)
			succeed(t, conn, "REFRESH DATASET rides; INSERT INTO shop.squares VALUES (102, 10404); VACUUM DATASET RETAIN '0'")
			expect(t, conn, errs.CheckViolation, "INSERT INTO shop.prices (id, price) VALUES (9, 0)")
			expect(t, conn, errs.UniqueViolation, "INSERT INTO shop.prices (id, price) VALUES (9, 1.5)")
			expect(t, conn, "EUR t", "INSERT INTO shop.prices (price) VALUES (2) RETURNING unit, id > 2")
			s.stop()

			conn = must.Checked(startServer(t, configIn(dir)).connect(t, "", nil))(t)
			for _, summaries := range []string{"on", "off"} {
				expect(t, conn, "6200 19223100 122450.00", "SET weft.summaries = %s; SELECT count(*), sum(id), sum(fare) FROM rides", summaries)
				expect(t, conn, "358955", "SELECT sum(square) FROM shop.squares")
			}
			expect(t, conn, "30.25", "SELECT fare FROM rides WHERE id = 6150")
			expect(t, conn, "3", "CREATE DATASET gone AS SELECT 2 AS i; SELECT version FROM weft_datasets WHERE name = 'gone'")
		})
	}
}

func checkFixtureAnswers(t *testing.T, s *server) {
	s.refuses(t, errs.InvalidPassword, "ann", "guess")
	conn := s.as(t, "ann", "secret")
	expect(t, conn, errs.InsufficientPrivilege, "DROP DATASET plain")
	expect(t, conn, "plain,rides,squares", "SELECT string_agg(name, ',' ORDER BY name) FROM weft_datasets")
	expect(t, conn, "From the lake", "SELECT obj_description('rides'::regclass)")
	expect(t, conn, "123456789012345678901234567890123456789013.625 EUR", "SELECT sum(price), min(unit) FROM shop.prices")

	// The answers are worked out here, apart from any build.
	var cents, cardCents, februaryCash, inBox int
	for i := 1; i <= 6100; i++ {
		fare := i%40*100 + 25
		if cents += fare; i%3 == 0 {
			cardCents += fare
		}
		if i%3 == 1 && lakeTime.Add(time.Duration(i)*time.Hour).Month() == time.February {
			februaryCash++
		}
		if i*37%100 < 30 && i*11%50 >= 20 {
			inBox++
		}
	}
	money := func(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }
	const february = "SELECT count(*) FROM rides WHERE at >= '2025-02-01' AND at < '2025-03-01' AND payment = 'cash'"
	for _, shortcuts := range []string{"off", "on"} {
		succeed(t, conn, "SET weft.summaries = %[1]s; SET weft.pruning = %[1]s", shortcuts)
		expect(t, conn, "6100 "+money(cents), "SELECT count(*), sum(fare) FROM rides")
		expect(t, conn, money(cardCents), "SELECT total FROM takings WHERE payment = 'card'")
		expect(t, conn, fmt.Sprint(inBox), "SELECT count(*) FROM rides WHERE lat < 30 AND lon >= 20")
		expect(t, conn, "10.25 app", "SELECT fare, payment FROM rides WHERE id = 6050")
		expect(t, conn, "348551 kept", "SELECT sum(square), min(word) FROM shop.squares, plain")
		expect(t, conn, fmt.Sprint(februaryCash), february)
	}
	expect(t, conn, "0", "SELECT rows_scanned FROM weft_last_query")
	expect(t, conn, "6100 18608050", "SELECT count(*), sum(id) FROM dataset_index('rides_by_id')")
}

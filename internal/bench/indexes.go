package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/types"
)

const (
	tripIndex   = "CREATE INDEX by_trip ON trips (trip_id)"
	driverIndex = "CREATE INDEX by_driver ON trips (driver_id, pickup_at) INCLUDE (trip_id, fare)"
	latestTrips = "SELECT trip_id, pickup_at, fare FROM trips WHERE driver_id = 4242 ORDER BY pickup_at DESC LIMIT 100"

	// The targets.
	minLookupSpeedUp, minOneTripSpeedUp, minLatestSpeedUp = 10, 3, 20
	maxIndexBytesPerRow                                   = 12
	maxLookupRequests                                     = 4
)

// lookups are the queries of that class, of which the first is for one trip. With fewer trips than it counts on, its constants are others.
func (b *bench) lookups() ([]query, error) {
	queries, err := readQueries()
	if b.Rows <= 1234567 {
		queries = varied(queries, rand.New(rand.NewPCG(b.Seed, 0)), b.Rows)
	}
	return slices.DeleteFunc(queries, func(q query) bool { return q.class != "lookup" }), err
}

// measureIndexedLayouts stops the server afterwards, so that no other section finds its index.
func (b *bench) measureIndexedLayouts(ctx context.Context) error {
	defer b.stopServer()
	written, err := b.lookups()
	if err != nil {
		return err
	}
	if err := b.needStructure(ctx, partitionBy+" "+summarizeBy); err != nil {
		return err
	}
	if err := b.server.run(ctx, tripIndex); err != nil {
		return err
	}
	for label, queries := range b.variations(written) {
		version, timings, err := b.timeQueries(ctx, queries, warmRuns)
		if err != nil {
			return err
		}
		mean := geometricMean(timings, "lookup", timing.speedUp)
		b.report.judge("class lookup, structured and indexed"+label, fmt.Sprintf("%.2f x as fast as DuckDB %s", mean, version),
			fmt.Sprintf("at least %d x", minLookupSpeedUp), mean >= minLookupSpeedUp)
		for _, t := range timings {
			b.report.state("  "+t.name, t.spell())
		}
	}
	return nil
}

// measureIndexBuild takes turns between the copy job and CREATE INDEX. It leaves the last server running, with the trips as they lie.
func (b *bench) measureIndexBuild(ctx context.Context) error {
	var copies, builds []time.Duration
	for range b.Runs {
		b.stopServer()
		copied, err := b.timePeer(ctx, "copy")
		if err != nil {
			return err
		}
		b.report.doing("timing CREATE INDEX on %d trips", b.Rows)
		if b.server, err = b.startServer(ctx, "--allow", b.scratch); err != nil {
			return err
		}
		if err := b.server.run(ctx, "CREATE DATASET trips FROM "+types.QuoteText(b.trips)); err != nil {
			return err
		}
		built, err := b.server.timeOnce(ctx, tripIndex)
		if err != nil {
			return err
		}
		copies, builds = append(copies, copied), append(builds, built)
	}
	var bytes int64
	if err := b.server.QueryRow(ctx, "SELECT pg_relation_size('by_trip')").Scan(&bytes); err != nil {
		return err
	}
	perRow := float64(bytes) / float64(b.Rows)
	b.report.judge("index on trip_id: size", fmt.Sprintf("%.2f bytes a row", perRow), fmt.Sprint("at most ", maxIndexBytesPerRow), perRow <= maxIndexBytesPerRow)
	b.report.judge("index on trip_id: building", fmt.Sprintf("%s against %s", spellTime(median(builds)), spellTime(median(copies))),
		"at most the copy job", median(builds) <= median(copies))
	return nil
}

// measureIndexedSource uses the server that measureIndexBuild leaves.
func (b *bench) measureIndexedSource(ctx context.Context) error {
	lookups, err := b.lookups()
	if err != nil {
		return err
	}
	if err := b.server.run(ctx, driverIndex); err != nil {
		return err
	}
	queries := []query{lookups[0], {"lookup", "the latest 100 trips of one driver, with INCLUDE", latestTrips}}
	queries[0].name += ", from the source"
	_, answers, err := b.askDuckDB(ctx, queries, warmRuns)
	if err != nil {
		return err
	}
	for i, target := range []struct {
		speedUp float64
		cells   int64
	}{{minOneTripSpeedUp, 1}, {minLatestSpeedUp, 0}} {
		t, err := b.timeAgainst(ctx, queries[i], answers[i])
		if err != nil {
			return err
		}
		var scanned int64
		if err := b.server.QueryRow(ctx, "SELECT cells_scanned FROM weft_last_query").Scan(&scanned); err != nil {
			return err
		}
		b.report.judge(t.name, t.spell(), fmt.Sprintf("at least %g x, %d scanned", target.speedUp, target.cells), t.speedUp() >= target.speedUp && scanned == target.cells)
	}
	return nil
}

// measureLookupOnS3 counts the requests for one trip, as the trips lie and then structured.
func (b *bench) measureLookupOnS3(ctx context.Context) error {
	defer b.stopServer()
	lookups, err := b.lookups()
	if err != nil {
		return err
	}
	_, answers, err := b.askDuckDB(ctx, lookups[:1], 0)
	if err != nil {
		return err
	}
	store := newStoreOnS3()
	for _, form := range []struct {
		name       string
		statements []string
	}{
		{"from the source", []string{"CREATE DATASET trips FROM " + types.QuoteText(tripsOnS3), tripIndex}},
		{"structured", []string{"STRUCTURE DATASET trips " + partitionBy}},
	} {
		b.report.doing("indexing the trips on S3, %s", form.name)
		if err := b.serveFromS3(ctx, b.bucket.Endpoint, store); err != nil {
			return err
		}
		if err := b.server.run(ctx, form.statements...); err != nil {
			return err
		}
		// The index's top level alone shows that no trip has this key.
		read, err := b.readCold(ctx, store, lookups[0], answers[0], "SELECT * FROM trips WHERE trip_id = -1")
		if err != nil {
			return err
		}
		b.report.judge("one trip on S3, "+form.name, fmt.Sprintf("%d requests, %s", read.requests, spellBytes(read.bytes)),
			fmt.Sprint("at most ", maxLookupRequests), read.requests <= maxLookupRequests)
	}
	return nil
}

// Command pgx prints the demo's fares by kind of bike, through the pgx driver.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"
)

func main() {
	url := "postgres://weft@127.0.0.1:5433/weft"
	if len(os.Args) > 1 {
		url = os.Args[1]
	}
	if err := printFares(context.Background(), url); err != nil {
		log.Fatal(err)
	}
}

func printFares(ctx context.Context, url string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()

	// A predicate may be a parameter. group_by and measures may not, since they decide the columns.
	rows, err := conn.Query(ctx, `
		SELECT bike, row_count, fare_avg
		FROM dataset_rollup('demo_rides', group_by => 'bike', measures => 'fare', predicate => $1)
		ORDER BY bike`, "started_at >= '2025-06-01'")
	if err != nil {
		return err
	}
	var bike string
	var rides int64
	var fare float64
	_, err = pgx.ForEachRow(rows, []any{&bike, &rides, &fare}, func() error {
		_, err := fmt.Printf("%s: %d rides, %.2f on average\n", bike, rides, fare)
		return err
	})
	return err
}

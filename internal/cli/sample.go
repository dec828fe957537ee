package cli

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/types"
)

const sampleRides = 2_000_000

//go:embed sample.sql
var sampleQuery string

// makeSample writes the sample at path unless it is there. It appears whole or not at all.
func makeSample(ctx context.Context, config engine.Config, path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), "unfinished-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	settings := map[string]string{"temp_directory": filepath.Join(scratch, "spill")}
	if config.Threads > 0 {
		settings["threads"] = strconv.Itoa(config.Threads)
	}
	if config.MemoryBytes > 0 {
		settings["memory_limit"] = fmt.Sprintf("%dB", config.MemoryBytes)
	}
	db, err := duck.Open("", settings)
	if err != nil {
		return err
	}
	defer db.Close()
	conn, err := db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()

	written := filepath.Join(scratch, "rides")
	for _, statement := range []string{
		fmt.Sprintf("SET VARIABLE rides = %d", sampleRides),
		fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet, COMPRESSION zstd, PARTITION_BY (city))", sampleQuery, types.QuoteText(written)),
	} {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("making the sample: %w", err)
		}
	}
	return os.Rename(written, path)
}

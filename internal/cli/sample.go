package cli

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/engine"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

const sampleRides = 2_000_000

//go:embed sample.sql
var sampleQuery string

// makeSample writes the sample at path unless it is there. It appears whole or not at all.
func makeSample(ctx context.Context, config engine.Config, path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	scratch, err := makeFolderIn(filepath.Dir(path))
	if err != nil {
		return errs.New(errs.From(err).Code, "cannot write the sample: %w", err).
			WithHint("It goes beside the data folder, so give --data a place in a folder that Weft can write to.")
	}
	defer os.RemoveAll(scratch)

	settings := map[string]string{"temp_directory": filepath.Join(scratch, "spill")}
	if config.Threads > 0 {
		settings["threads"] = strconv.Itoa(config.Threads)
	}
	if config.MemoryBytes > 0 {
		settings["memory_limit"] = fmt.Sprintf("%dB", config.MemoryBytes)
	}
	written := filepath.Join(scratch, "rides")
	err = duck.WithConn(settings, func(conn *duck.Conn) error {
		if _, err := conn.Exec(ctx, fmt.Sprintf("SET VARIABLE rides = %d", sampleRides)); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet, COMPRESSION zstd, PARTITION_BY (city))", sampleQuery, types.QuoteText(written)))
		return err
	})
	if err != nil {
		return fmt.Errorf("making the sample: %w", err)
	}
	return os.Rename(written, path)
}

func makeFolderIn(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "unfinished-")
}

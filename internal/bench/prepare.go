package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/types"
)

func (b *bench) unpackScripts(context.Context) error { return os.CopyFS(b.scratch, scripts) }

func (b *bench) locateBaseline(context.Context) (err error) {
	if b.Baseline != "" {
		b.Baseline, err = locate(b.Baseline)
	}
	return err
}

func (b *bench) buildWeft(ctx context.Context) (err error) {
	if b.Weft != "" {
		b.Weft, err = locate(b.Weft)
		return err
	}
	b.report.doing("building weft")
	b.Weft = filepath.Join(b.scratch, "weft")
	_, err = output(ctx, "", "go", "build", "-o", b.Weft, "github.com/weftdb/weft/cmd/weft")
	return err
}

// makeTrips writes the data elsewhere and then moves it, so a folder that exists is complete.
func (b *bench) makeTrips(ctx context.Context) error {
	b.trips = filepath.Join(b.Dir, fmt.Sprintf("%s-%d", b.Shape, b.Rows))
	if _, err := os.Stat(b.trips); err == nil {
		return nil
	}
	b.report.doing("making %d trips in %s", b.Rows, b.trips)
	script, err := scripts.ReadFile("scripts/" + b.Shape + ".sql")
	if err != nil {
		return err
	}
	unfinished := filepath.Join(b.scratch, "trips")
	text := strings.Replace(string(script), "TO 'trips'", "TO "+types.QuoteText(unfinished), 1)
	text = fmt.Sprintf("SET VARIABLE n = %d;\n%s", b.Rows, strings.TrimSpace(text))
	if err := b.withDuckDB(func(conn *duck.Conn) error {
		for statement := range strings.SplitSeq(text, ";\n") {
			if _, err := conn.Exec(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	return os.Rename(unfinished, b.trips)
}

func (b *bench) withDuckDB(use func(*duck.Conn) error) error {
	return duck.WithConn(map[string]string{"temp_directory": filepath.Join(b.scratch, "duckdb")}, use)
}

// runScript runs one of the embedded Python scripts, in a folder where it may spill.
func (b *bench) runScript(ctx context.Context, name string, args ...string) (string, error) {
	return output(ctx, b.scratch, b.Python, append([]string{filepath.Join(b.scratch, "scripts", name)}, args...)...)
}

// locate names a program so that it can be run in any folder.
func locate(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// output returns the last line that a program prints.
func output(ctx context.Context, dir, program string, args ...string) (string, error) {
	path, err := locate(program)
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
	}
	printed = bytes.TrimSpace(printed)
	return string(printed[bytes.LastIndexByte(printed, '\n')+1:]), nil
}

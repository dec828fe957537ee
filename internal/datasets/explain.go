package datasets

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weftdb/weft/executor"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/planner"
	"github.com/weftdb/weft/sql"
)

// ExplainStructure says what a STRUCTURE would make and cost. It lists the source and reads a little of it, and changes nothing.
func (s *Service) ExplainStructure(ctx context.Context, explain *sql.ExplainStructure, caller Caller) ([]string, error) {
	statement := &explain.StructureDataset
	if statement.Query != nil {
		return nil, errs.New(errs.FeatureNotSupported, "EXPLAIN STRUCTURE cannot size a query's result without running it").
			WithHint("Run CREATE DATASET … AS first, and explain the STRUCTURE of that dataset.")
	}
	options, err := parseOptions(statement.Options, structureOptions)
	if err != nil {
		return nil, err
	}
	fleet, err := supposedFleet(s.fleet(ctx), explain.Fleet)
	if err != nil {
		return nil, err
	}
	conn, err := s.config.DB.Connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	_, draft, err := s.draftToStructure(ctx, conn, statement, options, caller)
	if err != nil {
		return nil, err
	}
	if draft.Rows() == 0 {
		return []string{fmt.Sprintf("Structure of %s: the source has no rows, so the layouts would be empty", draft.Name)}, nil
	}
	s.keepIndexes(draft, caller)
	// The rows are measured here, since there may be no executor yet.
	here := executor.Setup{TempDir: s.spillDir, Limits: executor.Limits{Threads: 1, MemoryBytes: s.config.MemoryBytes}, Addons: s.config.Addons}
	draft, row, err := executor.Measure(ctx, s.config.Store, draft, here)
	if err != nil {
		return nil, err
	}
	forecast, err := planner.ForecastStructure(draft, row, fleet)
	if err != nil {
		return nil, err
	}
	return forecast.Lines(draft), nil
}

// supposedFleet lets a cluster be sized before it is started.
func supposedFleet(fleet planner.Fleet, options []sql.Option) (planner.Fleet, error) {
	for _, option := range options {
		invalid := errs.New(errs.InvalidParameter, "invalid value for option %q: %q", option.Name, option.Value).At(option.Position)
		count, err := strconv.ParseInt(option.Value, 10, 16)
		switch option.Name {
		case "executors":
			fleet.Executors = int(count)
		case "threads":
			fleet.Threads = int(count)
		case "memory_limit":
			// The size is spelled as the flag's is.
			bytes, err := humanize.ParseBytes(option.Value)
			if fleet.MemoryBytes = int64(bytes); err != nil || bytes < 64e6 || bytes > 1e15 || strings.Contains(option.Value, ",") {
				return fleet, invalid.WithHint("Give a size from '64MB' to '1PB', such as '800GB'.")
			}
			continue
		default:
			return fleet, errs.New(errs.InvalidParameter, "unknown option %q", option.Name).
				WithHint("EXPLAIN STRUCTURE takes: executors, threads, memory_limit.").At(option.Position)
		}
		if err != nil || count < 1 {
			return fleet, invalid.WithHint("Give a whole number from 1 to 32767.")
		}
	}
	fleet.Executors = cmp.Or(fleet.Executors, 1)
	return fleet, nil
}

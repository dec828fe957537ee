package datasets

import (
	"context"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/sql"
)

// Structure runs STRUCTURE DATASET as a job, and returns its id.
func (s *Service) Structure(_ context.Context, statement *sql.StructureDataset, _ Caller) (int64, error) {
	if _, err := parseOptions(statement.Options, structureOptions); err != nil {
		return 0, err
	}
	return 0, errs.New(errs.FeatureNotSupported, "STRUCTURE DATASET is not supported")
}

func (s *Service) executorSetup() []byte { return nil }

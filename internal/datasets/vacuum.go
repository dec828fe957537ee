package datasets

import (
	"context"
	"errors"
	"time"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/vacuum"
)

// DefaultRetention is how long a superseded version is kept for other servers' readers.
const DefaultRetention = 24 * time.Hour

// Vacuum runs VACUUM DATASET on every dataset that has or had a name or, if that is nil, on the whole store.
func (s *Service) Vacuum(ctx context.Context, name *manifest.Name, retain time.Duration, caller Caller) error {
	server := vacuum.Server{Store: s.config.Store, Catalog: s.catalog, Claimed: s.claims.names, UseUp: s.useUp, Notice: caller.notify}
	err := vacuum.Run(ctx, server, name, retain)
	if errors.Is(err, vacuum.ErrNeverUsed) {
		return noSuchDataset(*name).WithHint("No dataset has had that name. VACUUM DATASET with no name is for all of them.")
	}
	return err
}

// useUp commits a dataset as it is, or a tombstone if there is none, as the version that a dead job was to make.
func (s *Service) useUp(ctx context.Context, t job.Target) error {
	return s.change(ctx, t.Name, func(ctx context.Context) error {
		switch base, number := s.catalog.Base(t.Name); {
		case number != t.Version-1:
			return nil
		case base != nil:
			same, err := s.revision(t.Name)
			if err != nil {
				return err
			}
			return s.catalog.Commit(ctx, same)
		}
		if _, damage := s.catalog.Get(t.Name); damage != nil {
			return nil
		}
		return s.catalog.Drop(ctx, t.Name)
	})
}

package cluster

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/store"
)

// LedgerFolder is the store's folder for jobs under Temporal.
const LedgerFolder = ledgerFolder

// Unended returns what the jobs whose end is not in a store's ledger are making. It needs no Temporal.
func Unended(ctx context.Context, s store.Store) (targets []job.Target, err error) {
	c := &Cluster{store: s}
	entries, err := c.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Ended }) {
		switch r, err := c.Read(ctx, entry); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case !r.Ended():
			targets = append(targets, r.First.Target)
		}
	}
	return targets, nil
}

// Probes lists the objects by which starting executors try the store. One that is killed just then leaves its own.
func Probes(ctx context.Context, s store.Store) ([]store.Object, error) {
	objects, err := s.List(ctx, ledgerFolder)
	return slices.DeleteFunc(objects, func(o store.Object) bool { return !strings.HasPrefix(o.Key, ledgerFolder+"/probe-") }), err
}

package cluster

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/store"
)

const probePrefix = LedgerFolder + "/probe-"

// Probes lists the objects by which starting executors try the store. One that is killed just then leaves its own.
func Probes(ctx context.Context, s store.Store) ([]store.Object, error) {
	objects, err := s.List(ctx, LedgerFolder)
	return slices.DeleteFunc(objects, func(o store.Object) bool { return !strings.HasPrefix(o.Key, probePrefix) }), err
}

// checkWritable keeps out an executor that would fail every job that it was given a task of.
func (c *Cluster) checkWritable(ctx context.Context) error {
	key := probePrefix + strings.ToLower(rand.Text())
	if err := c.store.PutIfAbsent(ctx, key, []byte(key)); err != nil {
		return err
	}
	return c.store.Delete(context.WithoutCancel(ctx), key)
}

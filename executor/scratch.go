package executor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/store"
	"github.com/weftdb/weft/internal/tree"
)

// getScratch reads a file that an earlier step of the job wrote, so one that is missing counts as damage.
func getScratch(ctx context.Context, from store.Store, ref store.Ref) ([]byte, error) {
	data, err := from.Get(ctx, ref.Key)
	if errors.Is(err, fs.ErrNotExist) || err == nil && store.Checksum(data) != ref.Checksum {
		return nil, damagedScratch(from, ref.Key)
	}
	return data, err
}

func readScratch(ctx context.Context, from store.Store, key string, into []byte, offset int64) error {
	err := from.ReadAt(ctx, key, into, offset)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damagedScratch(from, key)
	}
	return err
}

func damagedScratch(from store.Store, key string) error {
	return errs.New(errs.DataCorrupted, "the job's file %q is damaged or missing", from.Locate(key)).WithHint("Check the store, then run the statement again.")
}

// eachScratchFile opens files of nodes or slices in order. All of each is needed, so it is fetched by one request.
func (a *attempt) eachScratchFile(ctx context.Context, count int, ref func(int) store.Ref, use func(int, []*tree.Group) error) error {
	return parallel.InOrder(ctx, store.RequestsAtOnce, count, func(ctx context.Context, i int) ([]*tree.Group, error) {
		data, err := getScratch(ctx, a.store, ref(i))
		if err != nil {
			return nil, err
		}
		return tree.NewCache(fetchedFile{a.store, data}, 0).Groups(ctx, ref(i))
	}, use)
}

// fetchedFile is a store from which only one file is read.
type fetchedFile struct {
	store.Store
	data []byte
}

func (f fetchedFile) ReadAt(_ context.Context, _ string, into []byte, offset int64) error {
	_, err := bytes.NewReader(f.data).ReadAt(into, offset)
	return err
}

package fetch_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/fetch"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

func noise(size int) []byte {
	data := make([]byte, size)
	must.Value(rand.NewChaCha8([32]byte{}).Read(data))
	return data
}

func TestAnyRangesReadRightThroughAnyCache(t *testing.T) {
	const size = 10 << 20
	data, path := noise(size), filepath.Join(t.TempDir(), "a")
	must.Value(0, os.WriteFile(path, data, 0o600))
	remote := must.Value(files.Stat(t.Context(), testenv.S3(t).Put("a", data)))
	for _, cacheBytes := range []int64{0, 1 << 20, 1 << 30} {
		dir := t.TempDir()
		cache := fetch.Open(dir, cacheBytes)
		inputs := []*fetch.Input{cache.Input(remote), cache.Input(remote), cache.Input(must.Value(files.Stat(t.Context(), path))), (*fetch.Cache)(nil).Input(remote)}
		err := parallel.Each(t.Context(), 6, 48, func(ctx context.Context, _, seed int) error {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			ranges := make([]files.Range, 1+random.IntN(6))
			for i := range ranges {
				length := random.Int64N(1 << random.IntN(20))
				ranges[i] = files.Range{Offset: random.Int64N(2 << 20), Length: length}
			}
			if seed == 20 {
				ranges[0] = files.Range{Offset: 1, Length: size - 1}
			}
			read, err := inputs[seed%len(inputs)].Read(ctx, ranges...)
			for i := 0; err == nil && i < len(ranges); i++ {
				if r := ranges[i]; !bytes.Equal(read[i], data[r.Offset:][:r.Length]) {
					err = fmt.Errorf("seed %d: the bytes of %v are wrong", seed, r)
				}
			}
			return err
		})
		var held int64
		for _, entry := range must.Value(os.ReadDir(dir)) {
			held += must.Value(entry.Info()).Size()
		}
		if err != nil || held > min(cacheBytes, size+size/10) {
			t.Errorf("a cache of %d bytes holds %d: %v", cacheBytes, held, err)
		}
	}
}

func TestNearRangesAndConcurrentReadsShareARequest(t *testing.T) {
	bucket := testenv.S3(t)
	in := fetch.Open(t.TempDir(), 1<<30).Input(files.File{Path: bucket.Put("a", noise(1<<20))})
	must.Value(0, parallel.Each(t.Context(), 8, 8, func(ctx context.Context, _, _ int) error {
		_, err := in.Read(ctx, files.Range{Offset: 900_000, Length: 100}, files.Range{Length: 100}, files.Range{Offset: 10_000, Length: 100})
		return err
	}))
	if got := bucket.Traffic(); got.Requests != 2 || got.BytesRead != 10_200 {
		t.Errorf("it took %+v", got)
	}
}

func TestALocalFileThatChangesOrEndsIsAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	must.Value(0, os.WriteFile(path, noise(10), 0o600))
	in := (*fetch.Cache)(nil).Input(must.Value(files.Stat(t.Context(), path)))
	if _, err := in.Read(t.Context(), files.Range{Offset: 5, Length: 1 << 60}); !errs.Has(err, errs.BadFileFormat) {
		t.Errorf("past the end: %v", err)
	}
	must.Value(0, os.WriteFile(path, noise(11), 0o600))
	if _, err := in.Read(t.Context(), files.Range{Length: 1}); !errors.Is(err, files.ErrChanged) {
		t.Errorf("after a change: %v", err)
	}
}

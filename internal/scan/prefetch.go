package scan

import (
	"context"

	"github.com/weftdb/weft/internal/files"
)

// fetchThen brings what is to be read next into the cache. If it fails, that read will too, and say why.
func (f *flow) fetchThen() {
	if len(f.Then) == 0 || !f.Then[0].isRemote() || f.decoder() != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(f.ctx))
	stop := context.AfterFunc(f.life, cancel)
	f.background.Go(func() {
		defer stop()
		defer cancel()
		_ = survive(func() error {
			room := f.config.CacheBytes / 8
			for i := range f.Then {
				pieces, err := f.cut(ctx, &f.Then[i])
				var ranges []files.Range
				for _, p := range pieces {
					if room -= p.bytes; room >= 0 {
						ranges = append(ranges, p.ranges...)
					}
				}
				if err == nil && ranges != nil {
					err = pieces[0].from.in.Each(ctx, ranges, func(int64, []byte) error { return nil })
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

package scan

import (
	"github.com/weftdb/weft/internal/arrowvec"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/format"
)

const (
	// A decoder fetches as it reads, so on S3 this many are at work even for one thread.
	leastRemoteDecoders = 4
	// blockBytes ends a block of wide rows early.
	blockBytes = 4 << 20
)

func (f *flow) decode(p *piece) error {
	atOnce := f.config.Threads
	if p.file.isRemote() {
		atOnce = max(atOnce, leastRemoteDecoders)
	}
	if err := f.awaitTurn(p, atOnce); err != nil {
		return err
	}
	var in format.Input = p.from.in
	if p.file.isRemote() {
		in = yielding{in, func() { f.dropCore(p.relay) }}
	} else if err := f.takeCore(p.relay); err != nil {
		return err
	}
	packer := packer{flow: f, piece: p, most: int(max(1, min(duck.BlockRows, blockBytes*p.rows/max(1, p.decoded))))}
	defer func() { packer.block.Free() }()
	var rows int64
	for read, err := range f.decoder().Read(f.ctx, in, p.file.SourceFile, format.Selection{Columns: f.wanted, Groups: p.groups, Picks: p.picks}) {
		if err == nil {
			err = f.takeCore(p.relay)
		}
		if err == nil {
			err = packer.add(read)
		}
		if err != nil {
			return err
		}
		rows += read.Record.NumRows()
	}
	f.dropCore(p.relay)
	if err := f.confirm(p); err != nil {
		return err
	}
	if rows != p.rows {
		return f.damaged(p.file, errRowCount)
	}
	return packer.flush()
}

// packer copies record batches of any size into blocks of the most rows.
type packer struct {
	*flow
	piece *piece
	most  int
	batch
}

func (k *packer) add(read format.Batch) error {
	for from, all := 0, int(read.Record.NumRows()); from < all; {
		count := min(all-from, k.most-k.len)
		if k.block == nil && len(k.wanted) > 0 {
			k.block = duck.NewBlock(k.wanted)
		}
		for i, column := range k.wanted {
			if err := arrowvec.Put(k.block.Column(i), k.len, read.Record.Column(i), from, count); err != nil {
				return errs.New(errs.From(err).Code, "could not read column %q of %q: %w", column.Name, k.piece.file.Path, err)
			}
		}
		for i := from; i < from+count && k.positions != nil; i++ {
			block, row := read.Block, read.First+int64(i)
			if read.Blocks != nil {
				block = read.Blocks[i]
			}
			if read.Rows != nil {
				row = read.Rows[i]
			}
			k.blocks, k.rows = append(k.blocks, block), append(k.rows, row)
		}
		if from, k.len = from+count, k.len+count; k.len == k.most {
			if err := k.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *packer) flush() error {
	full := k.batch
	if k.batch = (batch{}); full.block != nil {
		full.block.Len = full.len
		full.block.Seal()
	}
	return k.send(k.piece.relay, full)
}

package scan

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	"github.com/weftdb/weft/internal/fetch"
	"github.com/weftdb/weft/internal/files"
	"github.com/weftdb/weft/internal/parallel"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/types"
)

// DuckDB checks no checksum, and decodes most damage into wrong values. So each chunk of a file that Weft wrote is verified
// before DuckDB sees it: on S3 as it is fetched, and on a disk once for as long as the file stays as it is.

const (
	// mostVerifiedAhead bounds what is read before a scan starts, which a LIMIT may never need.
	mostVerifiedAhead  = 128 << 20
	verifiedCacheBytes = 32 << 20
)

// hasChecksums is true for a file that Weft wrote.
func (f *File) hasChecksums() bool { return f.FooterChecksum != 0 }

// diskState changes when a local file is written to or replaced.
type diskState struct {
	path     string
	modified int64
	footer   uint32
}

// chunkList is what is known of a local file's chunks, by row group and leaf.
type chunkList struct {
	columns []parquet.TopColumn
	groups  [][]listedChunk
}

type listedChunk struct {
	files.Range
	checksum uint32
	verified atomic.Bool
}

// chunksOnDisk verifies a local file's size and footer.
func (s *Scanner) chunksOnDisk(ctx context.Context, file *File) (*chunkList, error) {
	info, err := os.Stat(file.Path)
	if err != nil {
		return nil, files.LocalError("read", file.Path, err)
	}
	if info.Size() != file.Size {
		return nil, files.ErrChanged
	}
	state := diskState{file.Path, info.ModTime().UnixNano(), file.FooterChecksum}
	return s.chunkLists.Get(ctx, state, func() (*chunkList, int, error) {
		tail := make([]byte, file.Size-file.Footer)
		if err := files.ReadAt(ctx, file.State(), tail, file.Footer); err != nil {
			return nil, 0, err
		}
		footer, err := file.parseFooter(tail)
		if err != nil {
			return nil, 0, parquet.Damaged(file.Path, err)
		}
		list, bytes := new(chunkList), 96*len(footer.Columns)
		for _, c := range footer.Columns {
			list.columns = append(list.columns, parquet.TopColumn{Name: c.Name, First: c.First, Leaves: c.Leaves})
		}
		for _, group := range footer.Groups {
			chunks := make([]listedChunk, len(group.Chunks))
			for i, c := range group.Chunks {
				chunks[i].Range, chunks[i].checksum = files.Range{Offset: c.Offset, Length: c.Length}, c.Checksum
			}
			list.groups, bytes = append(list.groups, chunks), bytes+24*(1+len(chunks))
		}
		return list, bytes, nil
	})
}

// unverified lists the chunks of some columns in some row groups, or with nil in all, that are yet to be verified.
func (l *chunkList) unverified(groups []int, columns []types.Column) (chunks []*listedChunk) {
	leaves := leavesOf(&parquet.Footer{Columns: l.columns}, columns)
	add := func(group []listedChunk) {
		for leaf := range group {
			if leaves == nil && !group[leaf].verified.Load() {
				chunks = append(chunks, &group[leaf])
			}
		}
		for _, leaf := range leaves {
			if !group[leaf].verified.Load() {
				chunks = append(chunks, &group[leaf])
			}
		}
	}
	for g := 0; groups == nil && g < len(l.groups); g++ {
		add(l.groups[g])
	}
	for _, g := range groups {
		if g < len(l.groups) {
			add(l.groups[g])
		}
	}
	return chunks
}

func verifyOnDisk(ctx context.Context, path string, chunks []*listedChunk) error {
	if len(chunks) == 0 {
		return nil
	}
	in, err := os.Open(path)
	if err != nil {
		return files.LocalError("read", path, err)
	}
	defer in.Close()
	for _, chunk := range chunks {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := verifyChunk(in, path, chunk.Range, chunk.checksum); err != nil {
			return err
		}
		chunk.verified.Store(true)
	}
	return nil
}

// verifyChunk reads a chunk of the stored file at a location, from that file or from a copy.
func verifyChunk(in *os.File, location string, chunk files.Range, checksum uint32) error {
	found, err := fetch.Checksum(in, chunk)
	if err != nil {
		return files.LocalError("read", in.Name(), err)
	}
	if found != checksum {
		return parquet.Damaged(location, errors.New("a column chunk fails its checksum"))
	}
	return nil
}

// owed is the chunks of a local file that are yet to be verified.
type owed struct {
	path   string
	chunks []*listedChunk
}

// owedBy lists those that a request may read, as far as mostVerifiedAhead allows, and reports whether that is all of them.
func (s *Scanner) owedBy(ctx context.Context, r *Request) (list []owed, all bool) {
	columns := r.Manifest.Columns
	if r.Needed != nil {
		columns = nil
		for _, i := range r.Needed {
			if i < len(r.Manifest.Columns) {
				columns = append(columns, r.Manifest.Columns[i])
			}
		}
	}
	var bytes int64
	for i := range r.Files {
		file := &r.Files[i]
		if !file.hasChecksums() {
			continue
		}
		known, err := s.chunksOnDisk(ctx, file)
		if err != nil {
			return list, false
		}
		chunks := known.unverified(file.Groups, columns)
		for c, chunk := range chunks {
			if bytes += chunk.Length; bytes > mostVerifiedAhead {
				return append(list, owed{file.Path, chunks[:c+1]}), false
			}
		}
		if chunks != nil {
			list = append(list, owed{file.Path, chunks})
		}
	}
	return list, true
}

// vouchesFor reports whether DuckDB may read a request's local files by itself. If not, they are fed to it, and so
// are verified piece by piece, and damage fails the scan only if it gets there.
func (s *Scanner) vouchesFor(ctx context.Context, r *Request) bool {
	list, all := s.owedBy(ctx, r)
	return all && (list == nil || parallel.Each(ctx, s.config.Threads, len(list), func(ctx context.Context, _, i int) error {
		return verifyOnDisk(ctx, list[i].path, list[i].chunks)
	}) == nil)
}

// catchUp follows a query that was not vouched for, and verifies some of what it might have read and did not. One that
// takes two columns from a SELECT * would otherwise be fed every time. Damage is left for a scan that meets it.
func (s *Scanner) catchUp(r Request) {
	if r.Needed == nil || !s.catchingUp.CompareAndSwap(false, true) {
		return
	}
	s.background.Go(func() {
		defer s.catchingUp.Store(false)
		list, _ := s.owedBy(s.life, &r)
		for _, each := range list {
			_ = verifyOnDisk(s.life, each.path, each.chunks)
		}
	})
}

// verifyLocal precedes the decoding of a piece of a local file.
func (f *flow) verifyLocal(p *piece) error {
	if p.file.isRemote() || !p.file.hasChecksums() {
		return nil
	}
	list, err := f.chunksOnDisk(f.ctx, p.file)
	if err == nil {
		err = verifyOnDisk(f.ctx, p.file.Path, list.unverified(p.groups, f.wanted))
	}
	return f.blame(p.file, err)
}

// verifyCopied checks the chunks of a piece where they were put in a work file.
func (f *flow) verifyCopied(p *piece, work *os.File, moved moves) error {
	if !p.file.hasChecksums() {
		return nil
	}
	leaves := leavesOf(p.from.footer, f.wanted)
	for _, g := range p.groups {
		for _, chunk := range chunksOf(&p.from.footer.Groups[g], leaves) {
			if err := verifyChunk(work, p.file.Path, files.Range{Offset: moved.place(chunk.Offset), Length: chunk.Length}, chunk.Checksum); err != nil {
				return err
			}
		}
	}
	return nil
}

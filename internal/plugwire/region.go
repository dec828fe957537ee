package plugwire

import (
	"fmt"
	"os"
	"syscall"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
)

const (
	alignment       = 64
	leastRegionSize = 1 << 20
)

// region is shared memory in which one end writes batches, each as an Arrow file, and the other reads them where they lie.
type region struct {
	file   *os.File
	mapped []byte
	// end is where the writer goes on.
	end int
}

// span is the start and end of a batch.
type span [2]int

func (r *region) remap(size int) (err error) {
	r.unmap()
	r.mapped, err = syscall.Mmap(int(r.file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	return os.NewSyscallError("mmap", err)
}

func (r *region) unmap() {
	if r.mapped != nil {
		_ = syscall.Munmap(r.mapped)
		r.mapped = nil
	}
}

func (r *region) close() {
	r.unmap()
	_ = r.file.Close()
}

// Write grows the region far ahead, since only the pages that are written take memory.
func (r *region) Write(data []byte) (int, error) {
	if needed := r.end + len(data); needed > len(r.mapped) {
		size := max(8*needed, leastRegionSize)
		if err := r.file.Truncate(int64(size)); err != nil {
			return 0, err
		}
		if err := r.remap(size); err != nil {
			return 0, err
		}
	}
	r.end += copy(r.mapped[r.end:], data)
	return len(data), nil
}

func (r *region) put(batches []arrow.RecordBatch) (spans []span, err error) {
	defer recoverTo(&err)
	r.end = 0
	for _, batch := range batches {
		r.end += -r.end & (alignment - 1)
		start := r.end
		writer, err := ipc.NewFileWriter(r, ipc.WithSchema(batch.Schema()))
		if err != nil {
			return nil, err
		}
		if err := writer.Write(batch); err != nil {
			return nil, err
		}
		if err := writer.Close(); err != nil {
			return nil, err
		}
		spans = append(spans, span{start, r.end})
	}
	return spans, nil
}

func (r *region) get(spans []span) (batches []arrow.RecordBatch, err error) {
	defer recoverTo(&err)
	if len(spans) > 0 && spans[len(spans)-1][1] > len(r.mapped) {
		info, err := r.file.Stat()
		if err != nil {
			return nil, err
		}
		if err := r.remap(int(info.Size())); err != nil {
			return nil, err
		}
	}
	for _, s := range spans {
		reader, err := ipc.NewMappedFileReader(r.mapped[s[0]:s[1]:s[1]], ipc.WithBodySizeLimit(int64(s[1]-s[0])))
		if err != nil {
			return nil, err
		}
		batch, err := reader.RecordBatchAt(0)
		if err != nil {
			return nil, err
		}
		batches = append(batches, batch)
	}
	return batches, nil
}

// recoverTo is needed because Arrow panics on a malformed batch.
func recoverTo(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("malformed batch: %v", cause)
	}
}

package plughost

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/plugwire"
)

// WithKernels returns the plugin that supplies the sort and statistics kernels, or nil.
func (s Set) WithKernels() *Plugin {
	if i := slices.IndexFunc(s, func(p *Plugin) bool { return p.Kernels }); i >= 0 {
		return s[i]
	}
	return nil
}

// GPUs counts those that the kernels had when their plugin was started.
func (s Set) GPUs() int {
	if p := s.WithKernels(); p != nil {
		return p.gpus
	}
	return 0
}

// countGPUs also makes sure that it is clear whose they are.
func (s Set) countGPUs() error {
	p := s.WithKernels()
	if p == nil {
		return nil
	}
	if other := s[slices.Index(s, p)+1:].WithKernels(); other != nil {
		return errs.New(errs.DuplicateObject, "the plugins %q and %q both supply kernels", p.Name, other.Name).WithHint("Load only one of them.")
	}
	count := make([]int32, 1)
	err := Fill(context.Background(), p, plugwire.GPUsMethod, count)
	p.gpus = max(0, int(count[0]))
	return err
}

// Fill calls a kernel, and copies its reply.
func Fill[T any](ctx context.Context, p *Plugin, method string, into []T, batches ...arrow.RecordBatch) error {
	return p.Call(ctx, method, batches, func(reply []arrow.RecordBatch) error {
		if !plugwire.Unpack(into, reply) {
			return p.WrongResult(method, "a reply of the wrong size")
		}
		return nil
	})
}

// WrongResult is the error for a kernel's reply that cannot be right.
func (p *Plugin) WrongResult(method, format string, args ...any) error {
	return errs.New(errs.ExternalInvocation, "the kernel %s of plugin %q returned %s", method, p.Name, fmt.Sprintf(format, args...)).
		WithHint("This is a bug in the plugin, or a fault of its device. Without the plugin, Weft uses its own kernels.")
}

// Unavailable reports whether a kernel's error says that it cannot run now, and why.
func Unavailable(err error) (cause string, ok bool) {
	if failed, ok := errors.AsType[*methodError](err); ok {
		return strings.CutPrefix(failed.Text, plugwire.Unavailable)
	}
	return "", false
}

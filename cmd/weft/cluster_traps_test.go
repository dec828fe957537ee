package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/weftdb/weft/internal/services"
)

// The requests by which an attempt in each phase, having written its files, would make them count.
var phaseEnds = []struct{ phase, request string }{
	{"sample", "PUT .*/outcomes-0-sample/close"},
	{"scatter", "PUT .*/outcomes-.-scatter/run"},
	{"gather", "PUT .*/outcomes-.-gather/run"},
	{"merge", "PUT .*/outcomes-.-merge/run"},
	{"commit", "PUT .*/catalog/"},
}

// senderOf returns the place of the executor that made a request, or -1.
func senderOf(r *http.Request) int {
	place := -1
	_, app, _ := strings.Cut(r.UserAgent(), "app/executor")
	_, _ = fmt.Sscan(app, &place)
	return place
}

// trap holds the requests of one kind from the first executor to make one.
type trap struct {
	pattern *regexp.Regexp
	once    sync.Once
	victim  int
	// caught is closed once victim is set, and dropped once the victim has hung up on a request.
	caught, dropped, released chan struct{}
	drop                      func()
}

func newTrap(request string) *trap {
	p := &trap{pattern: regexp.MustCompile("^" + request), caught: make(chan struct{}), dropped: make(chan struct{}), released: make(chan struct{})}
	p.drop = sync.OnceFunc(func() { close(p.dropped) })
	return p
}

func (p *trap) release() { close(p.released) }

func (p *trap) rule(r *http.Request) services.Fault {
	sender := senderOf(r)
	if sender < 0 || !p.pattern.MatchString(r.Method+" "+r.URL.Path) {
		return services.Pass
	}
	p.once.Do(func() { p.victim = sender; close(p.caught) })
	if sender != p.victim {
		return services.Pass
	}
	// A client's leaving is noticed only once its body has been read.
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	select {
	case <-p.released:
		return services.Pass
	case <-r.Context().Done():
		p.drop()
		return services.Reset
	}
}

func (c *testCluster) setTraps(traps ...*trap) {
	c.bucket.SetRule(func(r *http.Request) (fault services.Fault) {
		for _, p := range traps {
			fault = max(fault, p.rule(r))
		}
		return fault
	})
}

// trapGather holds a gather that has written its files.
func (c *testCluster) trapGather() *trap {
	p := newTrap(phaseEnds[2].request)
	c.setTraps(p)
	return p
}

func (c *testCluster) await(what string, done <-chan struct{}) {
	c.t.Helper()
	eventually(c.t, what, func() bool {
		select {
		case <-done:
			return true
		default:
			return false
		}
	})
}

func (c *testCluster) victimOf(p *trap) *services.Process {
	c.t.Helper()
	c.await("an executor asks for "+p.pattern.String(), p.caught)
	return c.executors[p.victim]
}

package engine

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weftdb/weft/planner"
)

const (
	readsKept = 1000
	// queryBytesKept bounds the text of each, so the log has a bound in bytes too.
	queryBytesKept = 4096
)

// loggedRead is one statement's read of one dataset.
type loggedRead struct {
	planner.Read
	startedAt   time.Time
	duration    time.Duration
	user, query string
	userID      uint32
}

// readLog is a ring of the latest reads.
type readLog struct {
	mu    sync.Mutex
	reads []loggedRead
	// oldest is where the next one goes once the ring is full.
	oldest int
}

func (l *readLog) add(reads []loggedRead) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, read := range reads {
		if len(l.reads) < readsKept {
			l.reads = append(l.reads, read)
		} else {
			l.reads[l.oldest], l.oldest = read, (l.oldest+1)%readsKept
		}
	}
}

// list returns the oldest first.
func (l *readLog) list() []loggedRead {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Concat(l.reads[l.oldest:], l.reads[:l.oldest])
}

// logReads does nothing for a statement that read no dataset, so weft_last_query outlasts a look at it.
func (x *execution) logReads(reads []planner.Read) {
	if len(reads) == 0 {
		return
	}
	// The clone lets go of the message that the statement was cut from.
	query, duration := strings.Clone(shorten(x.statement.Text, queryBytesKept)), time.Since(x.started)
	x.lastReads = make([]loggedRead, len(reads))
	for i, read := range reads {
		x.lastReads[i] = loggedRead{Read: read, startedAt: x.started, duration: duration, user: x.client.User, userID: x.userID, query: query}
	}
	x.engine.reads.add(x.lastReads)
}

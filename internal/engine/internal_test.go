package engine

import (
	"slices"
	"testing"
	"time"
)

func TestTheReadLogKeepsTheLatest(t *testing.T) {
	var log readLog
	for i := range 2*readsKept + 7 {
		log.add([]loggedRead{{duration: time.Duration(i)}})
	}
	reads := log.list()
	if len(reads) != readsKept {
		t.Fatalf("it has %d reads", len(reads))
	}
	for i, read := range reads {
		if int(read.duration) != readsKept+7+i {
			t.Fatalf("read %d is number %d", i, read.duration)
		}
	}
}

func TestProgressIsReportedByPhaseAndThenSparingly(t *testing.T) {
	var now time.Time
	var got []string
	report := progressNotices(func(message string) { got = append(got, message) }, func() time.Time { return now })
	for i, phase := range []string{"scatter", "scatter", "gather", "gather", "gather"} {
		now = now.Add(progressInterval / 2)
		report(phase, float64(i)/4)
	}
	if want := []string{"scatter: 0%", "gather: 50%", "gather: 100%"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestQueriesMakeRoomForAJob(t *testing.T) {
	e, err := Open(Config{Data: t.TempDir(), Threads: 8, MemoryBytes: 1000 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	conn, err := e.db.Connect()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for busy, want := range map[bool]string{true: "2 250.0 MiB", false: "8 750.0 MiB"} {
		e.makeRoom(busy)
		rows, err := conn.All(t.Context(), "SELECT current_setting('threads') || ' ' || current_setting('memory_limit')")
		if err != nil || rows[0][0] != want {
			t.Errorf("with busy %v, got %v, %v", busy, rows, err)
		}
	}
}

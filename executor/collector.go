package executor

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector collects when the heap has grown by a little: it is a few large arrays with no pointers, so marking is cheap and fresh
// pages are not. A small heap gets leastGarbage all the same, or the rest of the program would be marked many times a second.
func paceCollector(leastGarbage int64) {
	const leastPercent, smallestHeap = 15, 4 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(leastPercent, 100*leastGarbage/max(smallestHeap, int64(live[0].Value.Uint64())))))
	// This runs again after the next collection.
	runtime.AddCleanup(new(*byte), paceCollector, leastGarbage)
}

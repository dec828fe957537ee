package lru

import "testing"

func TestAMemoComputesOnceAndIsBounded(t *testing.T) {
	var m Memo[int, int]
	computed := 0
	get := func(key int) {
		if got, err := m.Get(key, func(n int) (int, error) { computed++; return -n, nil }); got != -key || err != nil {
			t.Fatalf("%d gives %d, %v", key, got, err)
		}
	}
	for i := range 1000 {
		get(i % 10)
	}
	if computed != 10 {
		t.Errorf("10 values were computed %d times", computed)
	}
	for i := range 10 * mostMemoized {
		get(i)
	}
	kept := 0
	for range m.values.Range {
		kept++
	}
	if kept > mostMemoized {
		t.Errorf("%d values are kept", kept)
	}
}

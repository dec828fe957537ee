package lru

import (
	"sync"
	"sync/atomic"
)

const mostMemoized = 128

// Memo remembers what a function gave for its latest arguments, such as a pattern that a query passes for every row.
// A hit takes no lock, since every thread asks at once; the price is that a full Memo forgets everything.
// The zero value is ready for use.
type Memo[K comparable, V any] struct {
	values sync.Map
	stored atomic.Int64
}

// Get calls compute unless it remembers the value. It does not remember errors.
func (m *Memo[K, V]) Get(key K, compute func(K) (V, error)) (V, error) {
	if known, found := m.values.Load(key); found {
		return known.(V), nil
	}
	value, err := compute(key)
	if err == nil {
		if m.stored.Add(1)%mostMemoized == 0 {
			m.values.Clear()
		}
		m.values.Store(key, value)
	}
	return value, err
}

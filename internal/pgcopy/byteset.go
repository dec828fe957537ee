package pgcopy

// byteSet marks some bytes.
type byteSet [256]bool

func setOf(members ...byte) *byteSet {
	var set byteSet
	for _, c := range members {
		set[c] = true
	}
	return &set
}

// firstIn returns the index of the first member in data, or else its length.
func firstIn[T string | []byte](set *byteSet, data T) int {
	for i := range len(data) {
		if set[data[i]] {
			return i
		}
	}
	return len(data)
}

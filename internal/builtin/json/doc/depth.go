package doc

// CheckDepth refuses a document that is nested more than MostDepth levels deep.
func (r Raw) CheckDepth() error {
	for at, depth := 0, 0; at < len(r); at++ {
		switch r[at] {
		case '"':
			at = skipString(string(r), at) - 1
		case '{', '[':
			if depth++; depth > MostDepth {
				return errDepth
			}
		case '}', ']':
			depth--
		}
	}
	return nil
}

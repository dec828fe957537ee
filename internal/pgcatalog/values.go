package pgcatalog

// held gives a value the Go type that package types asks for. A nil list is NULL.
func held(value any) any {
	switch v := value.(type) {
	case int:
		return int64(v)
	case int16:
		return int64(v)
	case int32:
		return int64(v)
	case uint32:
		return int64(v)
	case Kind:
		return string(v)
	case ConstraintKind:
		return string(v)
	case []any:
		if v == nil {
			return nil
		}
		list := make([]any, len(v))
		for i := range v {
			list[i] = held(v[i])
		}
		return list
	}
	return value
}

// orNull makes NULL of the zero value.
func orNull[T comparable](value T) any {
	var zero T
	return when(value != zero, value)
}

// when is NULL unless the condition holds.
func when(condition bool, value any) any {
	if condition {
		return value
	}
	return nil
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

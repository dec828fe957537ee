package doc

import "github.com/weftdb/weft/internal/pgvalue"

// WithoutNulls is json's text with no space, and no member whose value is null.
func (r Raw) WithoutNulls() (string, error) {
	text, err := r.appendWithoutNulls(nil, 0)
	return string(text), err
}

func (r Raw) appendWithoutNulls(dst []byte, depth int) (_ []byte, err error) {
	switch kind := r.Kind(); {
	case kind == String:
		text, err := Unquote(string(r))
		return pgvalue.AppendJSONString(dst, text), err
	case kind.IsScalar():
		return append(dst, r...), nil
	case depth == mostDepth:
		return nil, errDepth
	}
	dst, comma := append(dst, r[0]), ""
	for key, value := range r.Items() {
		if key != "" && value.Kind() == Null {
			continue
		}
		if dst, comma = append(dst, comma...), ","; key != "" {
			if dst, err = key.appendWithoutNulls(dst, depth+1); err != nil {
				return nil, err
			}
			dst = append(dst, ':')
		}
		if dst, err = value.appendWithoutNulls(dst, depth+1); err != nil {
			return nil, err
		}
	}
	return append(dst, r[len(r)-1]), nil
}

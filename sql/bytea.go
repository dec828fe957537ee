package sql

import (
	"encoding/hex"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtree"
)

// spellByteaLiterals mends '\x00ff'::bytea, in which DuckDB would take only two digits as a byte.
func spellByteaLiterals(n *pg.Node) error {
	cast := n.GetTypeCast()
	text, isString := stringOf(cast.GetArg())
	if !isString || typeName(cast.TypeName) != "bytea" {
		return nil
	}
	data, ok := parseBytea(text)
	if !ok {
		return errs.New(errs.InvalidText, "invalid input syntax for type bytea").
			WithHint(`Write \x and two hexadecimal digits for each byte.`)
	}
	n.Node = pgtree.Call("unhex", pgtree.Text(hex.EncodeToString(data))).Node
	return nil
}

func parseBytea(text string) (data []byte, ok bool) {
	if digits, isHex := strings.CutPrefix(text, `\x`); isHex {
		data, err := hex.DecodeString(strings.Join(strings.Fields(digits), ""))
		return data, err == nil
	}
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		data = append(data, plain...)
		switch {
		case !escaped:
			return data, true
		case strings.HasPrefix(rest, `\`):
			data, text = append(data, '\\'), rest[1:]
		case len(rest) < 3:
			return nil, false
		default:
			octet, err := strconv.ParseUint(rest[:3], 8, 8)
			if err != nil {
				return nil, false
			}
			data, text = append(data, byte(octet)), rest[3:]
		}
	}
}

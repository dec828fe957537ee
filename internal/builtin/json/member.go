package json

import (
	"errors"
	"unsafe"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/types"
)

// Register adds the kernels of -> and ->> with a key.
func Register(conn *duck.Conn) (err error) {
	for _, f := range []flavor{plain, binary} {
		err = errors.Join(err, conn.RegisterKernel(f.memberKernel(false)), conn.RegisterKernel(f.memberKernel(true)))
	}
	return err
}

// memberKernel scans each document where DuckDB holds it, since these two operators run over whole datasets.
func (f flavor) memberKernel(asText bool) duck.Kernel {
	k := duck.Kernel{Name: f.spell("weft_JSON_member"), Params: []types.Type{f.held(), compose.Text}, Result: f.held()}
	if asText {
		k.Name, k.Result = k.Name+"_text", compose.Text
	}
	k.Start = func(args []duck.Vector, out *duck.Output) func(int) error {
		return func(row int) (err error) {
			value := doc.RawOf(view(args[0].Bytes(row))).Member(view(args[1].Bytes(row)), f == binary)
			text := string(value)
			switch kind := value.Kind(); {
			case value == "", asText && kind == doc.Null:
				out.SetNull(row)
				return nil
			case asText && kind == doc.String:
				text, err = doc.Unquote(text)
			}
			out.SetBytes(row, unsafe.Slice(unsafe.StringData(text), len(text)))
			return err
		}
	}
	return k
}

func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

package json

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/weftdb/weft/internal/builtin/compose"
	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/pgtypes"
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

// member is -> or ->> with a key. It takes a struct's field as it is held, so that a scan reads no other.
func (f flavor) member(c *compose.Composer) def.Expr {
	document, key, asText := c.Args[0], c.Args[1], c.Function.Name == "->>"
	if from := document.From; f == binary && from != nil && from.Function.Name == "cast" && pgtypes.Name(from.Args[0].Type) == "json" {
		// A dataset's documents are json, and only the member need be made jsonb.
		member := c.Postgres("($1 -> $2)::jsonb", from.Args[0], key)
		if asText {
			return textOf(c, member)
		}
		return member
	}
	row := structBehind(document)
	switch field, found := fieldOf(row, key); {
	case found && asText:
		return textOfField(c, field)
	case found:
		// A field that is NULL is JSON's null, but the field of a NULL is NULL.
		return plain.fromText(c.SQL("coalesce($2, CASE WHEN $1 IS NOT NULL THEN 'null' END)", compose.Text, row, encode(c, field)))
	case document.Type.IsNested():
		document = plain.fromText(encode(c, document))
	}
	k := f.memberKernel(asText)
	return compose.Duck(k.Name, k.Result, document, def.Held(key, compose.Text))
}

// structBehind returns the field that an expression is the text of, if -> made it from one.
func structBehind(e def.Expr) def.Expr {
	if e.From != nil && e.From.Function.Name == "->" {
		if field, found := fieldOf(structBehind(e.From.Args[0]), e.From.Args[1]); found && field.Type.ID == types.Struct {
			return field
		}
	}
	return e
}

func fieldOf(row, key def.Expr) (def.Expr, bool) {
	if name, isConstant := key.Text(); isConstant && row.Type.ID == types.Struct && key.Type.ID == types.Varchar {
		for i := range slices.Backward(row.Type.Fields) {
			if row.Type.FieldName(i) == name {
				return compose.Field(row, i), true
			}
		}
	}
	return def.Expr{}, false
}

func textOfField(c *compose.Composer, field def.Expr) def.Expr {
	if t := field.Type; t.ID == types.Varchar || t.IsNumber() {
		return c.Output(field)
	}
	return textOf(c, plain.fromText(encode(c, field)))
}

func textOf(c *compose.Composer, document def.Expr) def.Expr {
	return c.Postgres("$1 #>> ARRAY[]::text[]", document)
}

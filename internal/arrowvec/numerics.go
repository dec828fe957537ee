package arrowvec

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weftdb/weft/internal/numeric"
	"github.com/weftdb/weft/internal/types"
)

// Digits is the most that any of some numerics has before the point, after it, and after it but for trailing zeros.
type Digits struct {
	Whole, Shown, Needed int
	// Special is set by NaN or an infinity.
	Special bool
}

func isNumeric(f arrow.Field) bool {
	extension, _ := f.Metadata.GetValue(ExtensionKey)
	return extension == numericExtension
}

func membersOf(f arrow.Field) []arrow.Field {
	if nested, ok := f.Type.(arrow.NestedType); ok {
		return nested.Fields()
	}
	return nil
}

// HasNumerics reports whether a field is, or holds, one of numericExtension.
func HasNumerics(f arrow.Field) bool {
	return isNumeric(f) || slices.ContainsFunc(membersOf(f), HasNumerics)
}

// Measure takes in the numerics in a field's array.
func (d *Digits) Measure(f arrow.Field, data arrow.ArrayData) {
	for i, member := range membersOf(f) {
		d.Measure(member, data.Children()[i])
	}
	if !isNumeric(f) {
		return
	}
	texts := array.NewStringData(data)
	for i := range texts.Len() {
		whole, fraction, _ := strings.Cut(strings.TrimLeft(texts.Value(i), "-0"), ".")
		d.Whole, d.Shown, d.Needed = max(d.Whole, len(whole)), max(d.Shown, len(fraction)), max(d.Needed, len(strings.TrimRight(fraction, "0")))
		d.Special = d.Special || whole == "NaN" || whole == "Infinity"
	}
}

// DecimalField gives a field's numerics the type of 38 digits and a scale.
func DecimalField(f arrow.Field, scale int) arrow.Field {
	members := membersOf(f)
	for i := range members {
		members[i] = DecimalField(members[i], scale)
	}
	switch f.Type.(type) {
	case *arrow.MapType:
		entry := membersOf(members[0])
		f.Type = arrow.MapOfFields(entry[0], entry[1])
	case *arrow.ListType:
		f.Type = arrow.ListOfField(members[0])
	case *arrow.StructType:
		f.Type = arrow.StructOf(members...)
	}
	if isNumeric(f) {
		f.Type, f.Metadata = &arrow.Decimal128Type{Precision: types.DecimalDigits, Scale: int32(scale)}, arrow.Metadata{}
	}
	return f
}

// Decimals converts a whole array to its DecimalField, whose scale must leave room for every value.
func Decimals(f arrow.Field, data arrow.ArrayData) arrow.ArrayData {
	if arrow.TypeEqual(f.Type, data.DataType()) {
		return data
	}
	buffers, children := data.Buffers(), slices.Clone(data.Children())
	for i, member := range membersOf(f) {
		children[i] = Decimals(member, children[i])
	}
	if decimal, ok := f.Type.(*arrow.Decimal128Type); ok {
		texts, numbers := array.NewStringData(data), make([]decimal128.Num, data.Len())
		for i := range numbers {
			if texts.IsValid(i) {
				numbers[i] = rounded(texts.Value(i), int(decimal.Scale))
			}
		}
		buffers = []*memory.Buffer{buffers[0], memory.NewBufferBytes(arrow.GetBytes(numbers))}
	}
	return array.NewData(f.Type, data.Len(), buffers, children, data.NullN(), 0)
}

// rounded takes a half away from zero, as PostgreSQL does.
func rounded(text string, scale int) decimal128.Num {
	low, high, _ := numeric.MustParse(text).Round(scale, numeric.HalfAway).Words(types.DecimalDigits)
	return decimal128.New(int64(high), low)
}

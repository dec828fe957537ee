package source

import (
	"slices"

	"github.com/weftdb/weft/internal/types"
)

// widenings lists the other types whose every value a type holds exactly.
var widenings = map[types.ID][]types.ID{
	types.SmallInt:      {types.TinyInt, types.UTinyInt},
	types.Integer:       {types.TinyInt, types.UTinyInt, types.SmallInt, types.USmallInt},
	types.BigInt:        {types.TinyInt, types.UTinyInt, types.SmallInt, types.USmallInt, types.Integer, types.UInteger},
	types.USmallInt:     {types.UTinyInt},
	types.UInteger:      {types.UTinyInt, types.USmallInt},
	types.UBigInt:       {types.UTinyInt, types.USmallInt, types.UInteger},
	types.Float:         {types.TinyInt, types.UTinyInt, types.SmallInt, types.USmallInt},
	types.Double:        {types.TinyInt, types.UTinyInt, types.SmallInt, types.USmallInt, types.Integer, types.UInteger, types.Float},
	types.Timestamp:     {types.Date, types.TimestampS, types.TimestampMS},
	types.TimestampNS:   {types.Date, types.TimestampS, types.TimestampMS, types.Timestamp},
	types.TimestampTZNS: {types.TimestampTZ},
	types.TimeNS:        {types.Time},
	types.Varchar:       {types.JSON},
}

// holds reports whether a cast to wide keeps a value of narrow as it is. Only a time too far
// off for the finer unit can fail such a cast, and it does so loudly.
func holds(wide, narrow types.Type) bool {
	switch {
	case narrow.ID == types.Null || wide.Equal(narrow):
		return true
	case wide.ID == types.Decimal:
		return narrow.IsExact() && wide.Scale >= narrow.Scale && wide.WholeDigits() >= narrow.WholeDigits()
	case wide.ID != narrow.ID:
		return slices.Contains(widenings[wide.ID], narrow.ID)
	case wide.ID == types.Struct:
		return !slices.ContainsFunc(narrow.Fields, func(field types.Column) bool {
			i := types.Find(wide.Fields, field.Name)
			return i < 0 || !holds(wide.Fields[i].Type, field.Type)
		})
	case wide.ID == types.List || wide.ID == types.Map:
		return slices.EqualFunc(wide.Fields, narrow.Fields, func(w, n types.Column) bool { return holds(w.Type, n.Type) })
	}
	return false
}

// widest returns the narrowest type that holds all of some. It looks at them all at once, so their order decides
// nothing but that of a struct's fields.
func widest(all []types.Type) (_ types.Type, found bool) {
	all = slices.DeleteFunc(slices.Clone(all), func(t types.Type) bool { return t.ID == types.Null })
	if len(all) == 0 {
		return types.Of(types.Null), true
	}
	if id := all[0].ID; id == types.Struct || id == types.List || id == types.Map {
		return widestNested(all)
	}
	var whole, scale int
	for _, t := range all {
		whole, scale = max(whole, t.WholeDigits()), max(scale, t.Scale)
	}
	candidates := append(slices.Clip(all), types.Of(types.SmallInt), types.Of(types.Integer), types.Of(types.BigInt), types.Of(types.Double))
	if whole+scale <= types.DecimalDigits {
		candidates = append(candidates, types.DecimalOf(whole+scale, scale))
	}
	for _, wide := range candidates {
		if !slices.ContainsFunc(all, func(t types.Type) bool { return !holds(wide, t) }) {
			return wide, true
		}
	}
	return types.Type{}, false
}

func widestNested(all []types.Type) (wide types.Type, found bool) {
	wide.ID = all[0].ID
	var members [][]types.Type
	for _, t := range all {
		if t.ID != wide.ID {
			return wide, false
		}
		for i, field := range t.Fields {
			if wide.ID == types.Struct {
				i = types.Find(wide.Fields, field.Name)
			}
			if i < 0 || i >= len(members) {
				i, wide.Fields, members = len(members), append(wide.Fields, field), append(members, nil)
			}
			members[i] = append(members[i], field.Type)
		}
	}
	for i := range members {
		if wide.Fields[i].Type, found = widest(members[i]); !found {
			return wide, false
		}
	}
	return wide, true
}

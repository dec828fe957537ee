package pgtypes

import (
	"strings"

	"github.com/weftdb/weft/internal/types"
)

// Element returns the type of a list's elements.
func Element(t types.Type) (types.Type, bool) {
	if !t.IsList() {
		return types.Type{}, false
	}
	return t.Fields[0].Type, true
}

// ArrayOf returns the array of a type. An array of arrays keeps their name.
func ArrayOf(element types.Type) types.Type {
	t := types.Type{ID: types.List, Fields: []types.Column{{Name: "element", Type: element}}}
	if element.ID == types.List && strings.HasSuffix(Name(element), "[]") {
		t.As = Name(element)
	}
	return t
}

// Dimensions counts the levels of an array's type. A list of lists that is json has one, and what is no list has none.
func Dimensions(t types.Type) int {
	switch element, isList := Element(t); {
	case !isList:
		return 0
	case element.ID == types.List && strings.HasSuffix(t.As, "[]"):
		return 1 + Dimensions(element)
	}
	return 1
}

// BaseElement returns the type of an array's elements, however many dimensions it has.
func BaseElement(t types.Type) types.Type {
	for range Dimensions(t) {
		t = t.Fields[0].Type
	}
	return t
}

// ArrayOfDimensions is ArrayOf, so many times over.
func ArrayOfDimensions(element types.Type, dimensions int) types.Type {
	for range dimensions {
		element = ArrayOf(element)
	}
	return element
}

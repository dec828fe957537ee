// Package pgtree walks, copies, compares and builds pg_query's syntax trees.
package pgtree

import (
	"reflect"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Walk visits root and every node below it, parents first. A visitor that returns false skips the
// node's children. It may replace a node by assigning n.Node; the new children are the ones walked.
//
// Parts that pg_query does not wrap in a Node, such as the arms of a UNION or the target of an
// INSERT, are not visited themselves, but the nodes inside them are.
func Walk(root *pg.Node, visit func(*pg.Node) bool) {
	if root == nil {
		return
	}
	var step func(*pg.Node)
	step = func(n *pg.Node) {
		if visit(n) {
			Children(n, step)
		}
	}
	step(root)
}

// Children calls each for the nodes directly below n.
func Children(n *pg.Node, each func(*pg.Node)) {
	switch n.GetNode().(type) {
	case nil, *pg.Node_String_, *pg.Node_AConst, *pg.Node_Integer, *pg.Node_AStar, *pg.Node_ParamRef:
		return
	}
	eachIn(reflect.ValueOf(n.Node).Elem().Field(0), each)
}

// Within calls each for the nodes directly inside a part of a tree, such as a *pg.SelectStmt.
func Within(part any, each func(*pg.Node)) {
	eachIn(reflect.ValueOf(part), each)
}

func eachIn(pointer reflect.Value, each func(*pg.Node)) {
	if pointer.IsNil() {
		return
	}
	message := pointer.Elem()
	for _, f := range fieldsOf(message.Type()) {
		switch value := message.Field(f.index); f.kind {
		case oneNode:
			if !value.IsNil() {
				each(value.Interface().(*pg.Node))
			}
		case manyNodes:
			for i := range value.Len() {
				if n := value.Index(i).Interface().(*pg.Node); n != nil {
					each(n)
				}
			}
		case part:
			eachIn(value, each)
		}
	}
}

type fieldKind int

const (
	scalar fieldKind = iota
	location
	oneNode
	manyNodes
	part
	choice
)

type field struct {
	index int
	kind  fieldKind
}

// fieldCache spares a walk the cost of protobuf's own reflection, which is several times Go's.
var fieldCache sync.Map

func fieldsOf(message reflect.Type) []field {
	if known, ok := fieldCache.Load(message); ok {
		return known.([]field)
	}
	var fields []field
	for i := range message.NumField() {
		if f := message.Field(i); f.IsExported() {
			fields = append(fields, field{i, kindOf(f)})
		}
	}
	fieldCache.Store(message, fields)
	return fields
}

func kindOf(f reflect.StructField) fieldKind {
	switch {
	case f.Type == reflect.TypeFor[*pg.Node]():
		return oneNode
	case f.Type == reflect.TypeFor[[]*pg.Node]():
		return manyNodes
	case f.Type.Kind() == reflect.Pointer:
		return part
	case f.Type.Kind() == reflect.Interface:
		return choice
	case f.Type.Kind() == reflect.Int32 && (f.Name == "Location" || f.Name == "ArgLocation"):
		return location
	}
	return scalar
}

// Location is the byte offset of the leftmost token that n records in the parsed text, or -1.
func Location(n *pg.Node) int {
	first := -1
	Walk(n, func(n *pg.Node) bool {
		if n.Node == nil {
			return false
		}
		inner := reflect.ValueOf(n.Node).Elem().Field(0).Interface()
		if located, ok := inner.(interface{ GetLocation() int32 }); ok {
			if at := int(located.GetLocation()); at >= 0 && (first < 0 || at < first) {
				first = at
			}
		}
		return true
	})
	return first
}

// Any reports whether some node of a tree passes a test.
func Any(tree *pg.Node, test func(*pg.Node) bool) (found bool) {
	Walk(tree, func(n *pg.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}

// Contains reports whether a tree has a node of a kind.
func Contains[Kind any](tree *pg.Node) bool {
	return Any(tree, func(n *pg.Node) bool {
		_, is := n.Node.(Kind)
		return is
	})
}

package functions

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// function is a table function.
type function struct {
	name   string
	params []param
	// expand returns a query that gives the result.
	expand func(*call, context.Context) (*pg.Node, error)
}

// param takes text, unless it is a count.
type param struct {
	name string
	// fallback is the default as the catalog shows it. A parameter with none must be given.
	fallback string
	isCount  bool
}

// all is no variable, since the functions refer back to it.
func all() []function {
	dataset, columnName, predicate := param{name: "dataset"}, param{name: "column_name"}, param{name: "predicate", fallback: "NULL"}
	return []function{
		{"dataset_summary", []param{dataset, predicate, {name: "level", fallback: "'dataset'"}}, (*call).summary},
		{"dataset_rollup", []param{dataset, {name: "group_by", fallback: "NULL"}, {name: "measures", fallback: "NULL"}, predicate}, (*call).rollup},
		{"dataset_histogram", []param{dataset, columnName, {"bins", strconv.Itoa(defaultBins), true}, predicate}, (*call).histogram},
		{"dataset_frequencies", []param{dataset, columnName, {"top", strconv.Itoa(defaultTop), true}, predicate}, (*call).frequencies},
		{"dataset_estimate", []param{dataset, predicate}, (*call).estimate},
		{"dataset_cells", []param{dataset}, (*call).cells},
		{"dataset_index", []param{{name: "index_name"}}, (*call).index},
	}
}

// namePrefix starts the name of each.
const namePrefix = "dataset_"

func find(name string) (_ function, found bool) {
	if strings.HasPrefix(name, namePrefix) {
		for _, f := range all() {
			if f.name == name {
				return f, true
			}
		}
	}
	return function{}, false
}

// Has reports whether a name is one of Weft's table functions.
func Has(name string) bool {
	_, found := find(name)
	return found
}

func sortedNames() (names []string) {
	for _, f := range all() {
		names = append(names, f.name)
	}
	slices.Sort(names)
	return names
}

// spell writes a call of the function.
func (f function) spell(each func(param) string) string {
	spelled := make([]string, len(f.params))
	for i, p := range f.params {
		spelled[i] = each(p)
	}
	return f.name + "(" + strings.Join(spelled, ", ") + ")"
}

func (f function) usage() string {
	return fmt.Sprintf("The call is %s.", f.spell(func(p param) string {
		if p.fallback == "" {
			return p.name
		}
		return p.name + " => …"
	}))
}

// Signatures describes the table functions for the catalog, as package def reads them.
func Signatures() (signatures []string) {
	for _, f := range all() {
		signatures = append(signatures, f.spell(param.declaration)+" setof record")
	}
	return signatures
}

func (p param) declaration() string {
	text := p.name + " text"
	if p.isCount {
		text = p.name + " int4"
	}
	if p.fallback != "" {
		text += " = " + p.fallback
	}
	return text
}

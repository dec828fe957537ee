package avrofile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/avro"

	"github.com/weftdb/weft/internal/types"
)

const (
	maxDepth = 100
	// maxTypes bounds a schema with its references written out, which can double it at each step.
	maxTypes = 100_000
)

// schema is a file's schema as a record, whose fields are the columns.
type schema struct {
	*shape
	// spare holds the *[]*format.Column of finished reads, whose memory the next can use.
	spare sync.Pool
}

func (s *schema) columns() []types.Column { return slices.Clone(s.sql.Fields) }

func parseSchema(text []byte) (*schema, error) {
	parsed, err := parseLeniently(text)
	if err != nil {
		return nil, damaged("its schema is invalid: %v", err)
	}
	root, err := definitions{}.shapeOf(parsed.Root(), place{})
	if err != nil {
		return nil, err
	}
	if root.kind != kindRecord {
		root = recordOf([]string{"value"}, []*shape{root})
	}
	return &schema{shape: root}, nil
}

// parseLeniently accepts what Avro's own reader does in a file: any name, defaults of the wrong type, and invalid decimals.
func parseLeniently(text []byte) (*avro.Schema, error) {
	if !json.Valid(text) {
		return nil, errors.New("it is not JSON")
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	dropUnused(tree)
	return parseTree(tree)
}

func parseTree(tree any) (*avro.Schema, error) {
	text, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	return avro.Parse(string(text), avro.WithLaxNames(func(name string) error {
		if name == "" || strings.ContainsRune(name, 0) {
			return fmt.Errorf("%q cannot be a name", name)
		}
		return nil
	}))
}

// dropUnused removes the attributes that have no bearing on how a file's own data is read.
func dropUnused(tree any) {
	switch node := tree.(type) {
	case []any:
		for _, child := range node {
			dropUnused(child)
		}
	case map[string]any:
		for _, key := range []string{"default", "aliases", "order", "doc"} {
			delete(node, key)
		}
		if node["logicalType"] == "decimal" && (node["type"] == "bytes" || node["type"] == "fixed") {
			alone := map[string]any{"name": "alone"}
			for _, key := range []string{"type", "size", "logicalType", "precision", "scale"} {
				if value, given := node[key]; given {
					alone[key] = value
				}
			}
			if _, err := parseTree(alone); err != nil {
				delete(node, "logicalType")
			}
		}
		for _, child := range node {
			dropUnused(child)
		}
	}
}

// definitions are the named types met so far, by full name. A record is nil until its last field.
type definitions map[string]*shape

// place is where in a schema a type stands.
type place struct{ field, namespace string }

func (p place) String() string {
	if p.field == "" {
		return "its schema"
	}
	return fmt.Sprintf("field %q", p.field)
}

func (d definitions) shapeOf(node *avro.SchemaNode, at place) (*shape, error) {
	s, err := d.translate(node, at)
	switch {
	case err != nil:
		return nil, err
	case s.depth > maxDepth:
		return nil, tooLarge("%s nests types more than %d deep", at, maxDepth)
	case s.count > maxTypes:
		return nil, tooLarge("%s has more than %d types in it", at, maxTypes)
	}
	return s, nil
}

func (d definitions) translate(node *avro.SchemaNode, at place) (*shape, error) {
	if s := primitive(node.Type); s != nil {
		return logical(node, s), nil
	}
	switch {
	case node.Type == "array" && node.Items != nil:
		return d.collection(node.Items, at, arrayOf)
	case node.Type == "map" && node.Values != nil:
		return d.collection(node.Values, at, mapOf)
	case node.Type == "union" && node.Branches != nil:
		return d.union(node.Branches, at)
	case node.Name != "" && slices.Contains([]string{"record", "error", "enum", "fixed"}, node.Type):
		name := fullName(node.Name, node.Namespace)
		d[name] = nil
		s, err := d.named(node, place{at.field, name[:max(strings.LastIndexByte(name, '.'), 0)]})
		d[name] = s
		return s, err
	}
	for _, name := range []string{fullName(node.Type, at.namespace), node.Type} {
		if s, known := d[name]; s != nil {
			return s, nil
		} else if known {
			return nil, unsupported("%s has the recursive type %q, which is not supported", at, name)
		}
	}
	return nil, damaged("%s uses the type %q before it is defined", at, node.Type)
}

func fullName(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return name
	}
	return namespace + "." + name
}

func (d definitions) collection(of *avro.SchemaNode, at place, collect func(*shape) *shape) (*shape, error) {
	item, err := d.shapeOf(of, at)
	if err != nil {
		return nil, err
	}
	return collect(item), nil
}

func (d definitions) union(nodes []avro.SchemaNode, at place) (_ *shape, err error) {
	if len(nodes) == 0 {
		return nil, unsupported("%s has a union of no types, which is not supported", at)
	}
	branches := make([]*shape, len(nodes))
	for i := range nodes {
		if branches[i], err = d.shapeOf(&nodes[i], at); err != nil {
			return nil, err
		}
	}
	return unionOf(branches), nil
}

func (d definitions) named(node *avro.SchemaNode, at place) (_ *shape, err error) {
	switch node.Type {
	case "enum":
		if len(node.Symbols) == 0 {
			return nil, unsupported("%s has an enum of no symbols, which is not supported", at)
		}
		return enumOf(node.Symbols), nil
	case "fixed":
		if node.Size > maxBlockBytes {
			return nil, tooLarge("%s has a fixed type larger than %s", at, blockLimit)
		}
		s := primitive("bytes")
		s.size = int64(node.Size)
		return logical(node, s), nil
	}
	names, parts := make([]string, len(node.Fields)), make([]*shape, len(node.Fields))
	seen := map[string]string{}
	for i := range node.Fields {
		field := &node.Fields[i]
		inner := place{strings.TrimPrefix(at.field+"."+field.Name, "."), at.namespace}
		if other, clash := seen[types.FoldName(field.Name)]; clash {
			return nil, unsupported("%s differs from %q only in letter case, which is not supported", inner, other)
		}
		names[i], seen[types.FoldName(field.Name)] = field.Name, field.Name
		if parts[i], err = d.shapeOf(&field.Type, inner); err != nil {
			return nil, err
		}
	}
	return recordOf(names, parts), nil
}

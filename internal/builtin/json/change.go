package json

import (
	"slices"

	"github.com/weftdb/weft/internal/builtin/def"
	"github.com/weftdb/weft/internal/builtin/json/doc"
	"github.com/weftdb/weft/internal/errs"
)

// changeFunctions are those that only jsonb has.
func changeFunctions() []def.Function {
	const setParams = "jsonb_in jsonb, path text[], replacement jsonb"
	return []def.Function{
		onPair("@>(jsonb, jsonb) bool", func(a, b doc.Value) any { return a.Contains(b) }),
		onPair("<@(jsonb, jsonb) bool", func(a, b doc.Value) any { return b.Contains(a) }),
		def.Macro("jsonb_contains(jsonb, jsonb) bool", "$1 @> $2"),
		def.Macro("jsonb_contained(jsonb, jsonb) bool", "$1 <@ $2"),
		binary.reader("?(jsonb, text) bool", func(r doc.Raw, args []any) (any, error) { return has(r, args[0].(string)), nil }),
		binary.reader("?|(jsonb, text[]) bool", func(r doc.Raw, args []any) (any, error) { return anyKey(r, args[0], true), nil }),
		binary.reader("?&(jsonb, text[]) bool", func(r doc.Raw, args []any) (any, error) { return !anyKey(r, args[0], false), nil }),
		// Drivers that take ? for a parameter call these by name.
		def.Macro("jsonb_exists(jsonb, text) bool", "$1 ? $2"),
		def.Macro("jsonb_exists_any(jsonb, text[]) bool", "$1 ?| $2"),
		def.Macro("jsonb_exists_all(jsonb, text[]) bool", "$1 ?& $2"),
		onPair("||(jsonb, jsonb) jsonb", func(a, b doc.Value) any { return concatenate(a, b).String() }),
		def.Macro("jsonb_concat(jsonb, jsonb) jsonb", "$1 || $2"),
		onValue("jsonb_pretty(jsonb) text", func(v doc.Value, _ []any) (any, error) { return v.Pretty(), nil }),
		onValue("-(jsonb, text) jsonb", deleteKeys),
		onValue("-(jsonb, text[]) jsonb", func(v doc.Value, args []any) (any, error) { return deleteKeys(v, args[0].([]any)) }),
		onValue("-(jsonb, int4) jsonb", deleteElement),
		onValue("#-(jsonb, text[]) jsonb", func(v doc.Value, args []any) (any, error) { return edit{action: remove}.apply(v, args[0], "null") }),
		onValue("jsonb_set("+setParams+", create_if_missing bool = true) jsonb", func(v doc.Value, args []any) (any, error) {
			return edit{action: replace, creates: args[2].(bool)}.apply(v, args[0], args[1])
		}),
		onValue("jsonb_insert("+setParams+", insert_after bool = false) jsonb", func(v doc.Value, args []any) (any, error) {
			return edit{action: insert, creates: true, after: args[2].(bool)}.apply(v, args[0], args[1])
		}),
		def.Go("jsonb_set_lax("+setParams+", create_if_missing bool = true, null_value_treatment text = 'use_json_null') jsonb", setLax).WithNulls(),
	}
}

func onPair(signature string, compute func(a, b doc.Value) any) def.Function {
	return onValue(signature, func(a doc.Value, args []any) (any, error) {
		b, err := doc.Parse(args[0].(string))
		return compute(a, b), err
	})
}

// has looks for a key of an object, an element of an array, or the document itself.
func has(r doc.Raw, text string) bool {
	for key, value := range r.Items() {
		if key.Is(text) || key == "" && value.Is(text) {
			return true
		}
	}
	return r.Is(text)
}

// anyKey reports whether some key that is not NULL is present, or else absent.
func anyKey(r doc.Raw, keys any, present bool) bool {
	return slices.ContainsFunc(keys.([]any), func(key any) bool { return key != nil && has(r, key.(string)) == present })
}

func concatenate(a, b doc.Value) doc.Value {
	if a.Kind == doc.Object && b.Kind == doc.Object {
		return doc.ObjectOf(append(a.Keys, b.Keys...), append(a.Items, b.Items...))
	}
	joined := doc.Value{Kind: doc.Array}
	for _, v := range []doc.Value{a, b} {
		if v.Kind == doc.Array {
			joined.Items = append(joined.Items, v.Items...)
		} else {
			joined.Items = append(joined.Items, v)
		}
	}
	return joined
}

func deleteKeys(v doc.Value, keys []any) (any, error) {
	if v.Kind.IsScalar() {
		return nil, invalid("cannot delete from scalar")
	}
	kept := doc.Value{Kind: v.Kind}
	for i, item := range v.Items {
		switch {
		case v.Kind == doc.Object && !slices.Contains(keys, any(v.Keys[i])):
			kept.Keys, kept.Items = append(kept.Keys, v.Keys[i]), append(kept.Items, item)
		case v.Kind == doc.Array && (item.Kind != doc.String || !slices.Contains(keys, any(item.Text))):
			kept.Items = append(kept.Items, item)
		}
	}
	return kept.String(), nil
}

func deleteElement(v doc.Value, args []any) (any, error) {
	if v.Kind != doc.Array {
		return nil, invalid("cannot delete from %s using integer index", v.Kind)
	}
	if at, found := place(v, int(args[0].(int64))); found {
		v.Items = slices.Delete(v.Items, at, at+1)
	}
	return v.String(), nil
}

// place finds an array's element, or else the end that the index lies beyond.
func place(array doc.Value, index int) (at int, found bool) {
	if index < 0 {
		index += len(array.Items)
	}
	return min(max(index, 0), len(array.Items)), index >= 0 && index < len(array.Items)
}

type action int

const (
	remove action = iota
	replace
	insert
)

// edit is a change at the end of a path. If an earlier step is missing, nothing changes.
type edit struct {
	action         action
	creates, after bool
	value          doc.Value
}

func (e edit) apply(v doc.Value, path, value any) (_ any, err error) {
	if v.Kind.IsScalar() {
		return nil, invalid("cannot change a path in a scalar")
	}
	if e.value, err = doc.Parse(value.(string)); err != nil {
		return nil, err
	}
	if steps := path.([]any); len(steps) > 0 && (e.creates || len(v.Items) > 0) {
		err = e.descend(&v, steps, 0)
	}
	return v.String(), err
}

func (e edit) descend(v *doc.Value, path []any, level int) error {
	step, given := path[level].(string)
	if !given {
		return errs.New(errs.NullNotAllowed, "path element at position %d is null", level+1)
	}
	at, found := v.Find(step)
	if v.Kind == doc.Array {
		index, valid := indexIn(step)
		if !valid {
			return errs.New(errs.InvalidText, "path element at position %d is not an integer: %q", level+1, step)
		}
		at, found = place(*v, index)
	}
	switch last := level == len(path)-1; {
	case !found && (!last || !e.creates || v.Kind.IsScalar()):
	case !last:
		return e.descend(&v.Items[at], path, level+1)
	case found && e.action == replace:
		v.Items[at] = e.value
	case found && e.action == remove:
		if v.Items = slices.Delete(v.Items, at, at+1); v.Kind == doc.Object {
			v.Keys = slices.Delete(v.Keys, at, at+1)
		}
	case found && v.Kind == doc.Object:
		return errs.New(errs.InvalidParameter, "cannot replace existing key").WithHint("Use jsonb_set.")
	case found && e.after:
		v.Items = slices.Insert(v.Items, at+1, e.value)
	default:
		if v.Items = slices.Insert(v.Items, at, e.value); v.Kind == doc.Object {
			v.Keys = slices.Insert(v.Keys, at, step)
		}
	}
	return nil
}

func setLax(args []any) (any, error) {
	target, path, value, creates, treatment := args[0], args[1], args[2], args[3], args[4]
	if target == nil || path == nil || creates == nil {
		return nil, nil
	}
	e := edit{action: replace, creates: creates.(bool)}
	switch {
	case value != nil && treatment != nil:
	case treatment == "use_json_null":
		value = "null"
	case treatment == "delete_key":
		e, value = edit{action: remove}, "null"
	case treatment == "return_target":
		return target, nil
	case treatment == "raise_exception":
		return nil, errs.New(errs.NullNotAllowed, "JSON value must not be null")
	default:
		return nil, invalid("null_value_treatment must be delete_key, return_target, use_json_null or raise_exception")
	}
	v, err := doc.Parse(target.(string))
	if err != nil {
		return nil, err
	}
	return e.apply(v, path, value)
}

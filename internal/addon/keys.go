package addon

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/internal/ducksql"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// Record notes in a structure what its keys need. The order does not depend on that of the flags.
func (s Set) Record(structure *manifest.Structure) error {
	called := map[string]bool{}
	for _, key := range structure.Derived {
		statements, err := ducksql.Split(key.SQL)
		if err != nil {
			return err
		}
		for i, token := range statements[0] {
			if statements[0].At(i + 1).Is("(") {
				called[types.FoldName(token.Text)] = true
			}
		}
	}
	structure.Plugins = nil
	for _, p := range s.Provided {
		if p.Functions = slices.DeleteFunc(slices.Clone(p.Functions), func(name string) bool { return !called[name] }); len(p.Functions) > 0 {
			structure.Plugins = append(structure.Plugins, p)
		}
	}
	slices.SortFunc(structure.Plugins, func(a, b manifest.Plugin) int { return cmp.Compare(a.String(), b.String()) })
	return nil
}

// ForKeys returns the part of the set that computes a dataset's keys.
func (s Set) ForKeys(m *manifest.Manifest) (Set, error) {
	s.Extensions = slices.DeleteFunc(slices.Clone(s.Extensions), func(e Extension) bool {
		return !slices.ContainsFunc(m.Plugins(), func(p manifest.Plugin) bool { return p.Extension && p.Name == e.Name })
	})
	return s, s.Require(m)
}

// Require fails unless all that a dataset's keys were computed with is here, in the same version.
func (s Set) Require(m *manifest.Manifest) (err error) {
	for _, needed := range m.Plugins() {
		err = cmp.Or(err, s.require(m, needed))
	}
	return err
}

// RequireFor is Require for only the keys that call a function.
func (s Set) RequireFor(m *manifest.Manifest, function string) error {
	for _, needed := range m.Plugins() {
		if slices.Contains(needed.Functions, function) {
			return s.require(m, needed)
		}
	}
	return nil
}

func (s Set) require(m *manifest.Manifest, needed manifest.Plugin) error {
	problem := "is not loaded"
	if loaded := s.find(needed); loaded != nil {
		lacking := slices.IndexFunc(needed.Functions, func(name string) bool { return !slices.Contains(loaded.Functions, name) })
		switch {
		case loaded.Version != needed.Version:
			problem = "is loaded in version " + loaded.Version
		case lacking >= 0:
			problem = "has lost its function " + needed.Functions[lacking]
		default:
			return nil
		}
	}
	return errs.New(errs.WrongState, "the keys of dataset %q need version %s of %s, which %s", m.Name.Name, needed.Version, needed, problem).
		WithHint("Give that version to the server and to each executor, with --%s. To move the dataset to another, run STRUCTURE again.", needed.Kind())
}

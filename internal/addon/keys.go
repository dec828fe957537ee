package addon

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/ducksql"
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

// OpenDuck opens a database in memory that has the functions. Once the extensions are in, it takes no other unsigned one.
func (s Set) OpenDuck(settings map[string]string) (*duck.DB, error) {
	if len(s.Extensions) > 0 {
		settings[allowUnsigned] = "true"
	}
	db, err := duck.Open("", settings)
	if err != nil {
		return nil, err
	}
	if err := s.addTo(db); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (s Set) addTo(db *duck.DB) error {
	conn, err := db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := s.loadExtensions(conn); err != nil {
		return err
	}
	functions, err := s.functions()
	for _, f := range functions {
		err = cmp.Or(err, conn.RegisterOutside(duck.Outside{Name: f.Name, Params: f.params, Result: f.result, Run: f.run}))
	}
	return err
}

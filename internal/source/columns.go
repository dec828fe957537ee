package source

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// sighting is a type of a column, and the first file to have it. The type that a dataset has so far has no file.
type sighting struct {
	types.Type
	path string
}

// tally gathers the columns of files by name, in the order and the spelling in which they first appear.
type tally struct {
	columns []types.Column
	seen    [][]sighting
	byName  map[string]int
}

func (t *tally) place(name string) int {
	i, found := t.byName[types.FoldName(name)]
	if !found {
		i, t.byName[types.FoldName(name)] = len(t.columns), len(t.columns)
		t.columns, t.seen = append(t.columns, types.Column{Name: name}), append(t.seen, nil)
	}
	return i
}

func (t *tally) add(path string, columns []types.Column) {
	for _, c := range columns {
		if i := t.place(c.Name); !slices.ContainsFunc(t.seen[i], func(s sighting) bool { return s.Equal(c.Type) }) {
			t.seen[i] = append(t.seen[i], sighting{c.Type, path})
		}
	}
}

// commonColumns returns columns that hold what the opened files and any previous version do, and sets the source's Hive keys.
func (l *lister) commonColumns(ctx context.Context, conn *duck.Conn, src *manifest.Source, opened []inspected) ([]types.Column, error) {
	t := &tally{byName: map[string]int{}}
	// A file with no rows has nothing to lose, so it has a say only when nothing else has.
	voters := withRows(filesOf(opened))
	t.add("", l.textColumns)
	if l.Previous != nil {
		if l.textColumns == nil {
			t.add("", l.Previous.Columns)
		}
		if src.HiveKeys = l.Previous.Source.HiveKeys; len(voters) == 0 {
			return l.Previous.Columns, nil
		}
	} else if len(voters) == 0 && len(opened) > 0 {
		voters = filesOf(opened[:1])
	}
	counted := map[string]bool{}
	for _, file := range voters {
		if !counted[file.Shape] {
			counted[file.Shape] = true
			t.add(file.Path, src.Shapes[file.Shape])
		}
	}
	keys, err := l.hiveColumns(ctx, conn, voters)
	if err != nil {
		return nil, err
	}
	// These take no type from the files. A key's values come from the path, whatever a file holds under its name.
	src.HiveKeys = nil
	for _, key := range keys {
		src.HiveKeys = append(src.HiveKeys, key.Name)
	}
	for _, c := range slices.Concat(keys, l.Types) {
		i := t.place(c.Name)
		t.columns[i].Type, t.seen[i] = c.Type, nil
	}
	for i, seen := range t.seen {
		if seen == nil {
			continue
		}
		var found bool
		if t.columns[i].Type, found = widest(typesOf(seen)); !found {
			return nil, l.conflict(t.columns[i].Name, seen)
		}
	}
	return t.columns, nil
}

// InOrderOf puts first those columns that an earlier version had, in its order and spelling.
func InOrderOf(earlier, columns []types.Column) (ordered []types.Column) {
	for _, c := range slices.Concat(earlier, columns) {
		if i := types.Find(columns, c.Name); i >= 0 && types.Find(ordered, c.Name) < 0 {
			ordered = append(ordered, types.Column{Name: c.Name, Type: columns[i].Type})
		}
	}
	return ordered
}

func typesOf(seen []sighting) []types.Type {
	all := make([]types.Type, len(seen))
	for i, s := range seen {
		all[i] = s.Type
	}
	return all
}

// conflict names two files whose types of a column no one type holds.
func (l *lister) conflict(name string, seen []sighting) error {
	if seen[0].path == "" {
		var earlier []sighting
		for _, file := range l.earlier {
			if shape := l.Previous.Source.Shapes[file.Shape]; types.Find(shape, name) >= 0 {
				stored := shape[types.Find(shape, name)].Type
				if !slices.ContainsFunc(earlier, func(s sighting) bool { return s.Equal(stored) }) {
					earlier = append(earlier, sighting{stored, file.Path})
				}
			}
		}
		seen = slices.Concat(earlier, seen[1:], seen[:1])
	}
	first, second := clashing(seen)
	return errs.New(errs.DatatypeMismatch, "column %q is %s but %s", name, first, second).
		WithDetail("No type holds every value of both.").WithHint("%s", l.typesHint(name))
}

func clashing(seen []sighting) (first, second sighting) {
	for i, second := range seen {
		for _, first := range seen[:i] {
			if _, found := widest([]types.Type{first.Type, second.Type}); !found {
				return first, second
			}
		}
	}
	return seen[0], seen[len(seen)-1]
}

func (s sighting) String() string {
	if s.path == "" {
		return fmt.Sprintf("%s in the dataset", s.Type)
	}
	return fmt.Sprintf("%s in %q", s.Type, s.path)
}

func (l *lister) typesHint(name string) string {
	option := fmt.Sprintf("WITH (types = %s)", types.QuoteText(types.QuoteName(name)+" text"))
	if l.Previous != nil {
		return "Run STRUCTURE DATASET or CREATE OR REPLACE DATASET with the type to read it as, such as " + option + "."
	}
	return "Give the type to read it as, such as " + option + "."
}

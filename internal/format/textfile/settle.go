package textfile

import (
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// part is a column in one file. Its survey is nil if the file was registered earlier.
type part struct {
	*profile
	file   *manifest.SourceFile
	survey *Survey
}

func (p part) at(w witness) place { return place{p.file.Path, w.line} }

// settler chooses for all of a source's files at once.
type settler struct {
	// doubts wait until all the evidence is in.
	doubts []doubt
	// proofs are each file's, and byDelimiter those of all the files that have one.
	proofs      map[*manifest.SourceFile]proofs
	byDelimiter map[string]proofs
	notices     []notice
	// replaced has the paths that have been surveyed, so any earlier file there is on its way out.
	replaced map[string]bool
}

// Settle completes the surveys' files, and returns the columns of these and of the previous version's, which may be nil.
func Settle(surveys []*Survey, previous *manifest.Manifest, tell func(string)) ([]types.Column, error) {
	s := &settler{proofs: map[*manifest.SourceFile]proofs{}, byDelimiter: map[string]proofs{}, replaced: map[string]bool{}}
	var parts []part
	var before types.Type
	if previous != nil {
		before.Fields = previous.Columns
		for _, segment := range previous.Segments {
			for i, file := range segment.Files {
				if file.Text != nil && file.Rows() > 0 {
					parts = append(parts, part{profile: restore(manifest.TextColumn{Members: file.Text.Columns}), file: &segment.Files[i]})
				}
			}
		}
	}
	// A file with no rows has a say only when nothing else has.
	anyRows := len(parts) > 0 || slices.ContainsFunc(surveys, func(s *Survey) bool { return s.rows > 0 })
	for _, survey := range surveys {
		s.replaced[survey.File.Path] = true
		if s.notices = append(s.notices, survey.notices...); survey.rows > 0 || !anyRows {
			parts = append(parts, part{&survey.root, &survey.File, survey})
		}
	}
	err := checkHeaders(parts)
	if err != nil {
		return nil, err
	}
	_, err = s.members("", parts, before)
	for i := 0; i < len(s.doubts) && err == nil; i++ {
		err = s.resolve(s.doubts[i])
	}
	for i := 0; i < len(surveys) && err == nil; i++ {
		err = surveys[i].root.checkFit(surveys[i].File.Path)
	}
	if err != nil {
		return nil, err
	}
	// Whether 1,234 is whole is known only now.
	columns, err := (&settler{proofs: s.proofs, byDelimiter: s.byDelimiter}).members("", parts, before)
	if err != nil {
		return nil, err
	}
	for _, survey := range surveys {
		stored := survey.root.store().Members
		for i := range min(len(stored), len(survey.File.Text.Columns)) {
			stored[i].NotNull = survey.File.Text.Columns[i].NotNull
		}
		survey.File.Text.Columns = stored
	}
	s.tellAll(tell)
	return columns, nil
}

func (s *settler) tellAll(tell func(string)) {
	counts := map[string]int64{}
	for _, n := range s.notices {
		counts[n.topic]++
	}
	for _, n := range s.notices {
		if count := counts[n.topic]; count > 1 {
			tell(fmt.Sprintf("%s (and likewise in %s)", n.text, counted(count-1, "other file")))
		} else if count == 1 {
			tell(n.text)
		}
		delete(counts, n.topic)
	}
}

// checkHeaders refuses a file whose header is in doubt if it has no column of the first file's.
func checkHeaders(parts []part) error {
	for _, p := range parts {
		first := parts[0]
		doubted := func(p part) bool { return p.survey != nil && (p.survey.headless || p.survey.guessedHeader) }
		shared := slices.ContainsFunc(p.members, func(m *profile) bool { return first.byName[types.FoldName(m.name)] != nil })
		if !shared && len(p.members) > 0 && len(first.members) > 0 && (doubted(p) || doubted(first)) {
			return errs.New(errs.BadFileFormat, "%q and %q do not start with the same header: their first columns would be %q and %q",
				first.file.Path, p.file.Path, first.members[0].name, p.members[0].name).
				WithHint("Give header = false if no file has one, or header = true if all do. Otherwise give each file its header.")
		}
	}
	return nil
}

// checkFit refuses a number that its given type cannot hold, as the file has been settled to spell it.
func (p *profile) checkFit(path string) error {
	if p.how < dayFirst && p.misfits[p.how].line > 0 {
		return place{path, p.misfits[p.how].line}.blame(cannotTake(p, p.misfits[p.how].value))
	}
	for _, m := range p.members {
		if err := m.checkFit(path); err != nil {
			return err
		}
	}
	if p.element != nil {
		return p.element.checkFit(path)
	}
	return nil
}

func (p *profile) store() manifest.TextColumn {
	c := manifest.TextColumn{Name: p.name, Traits: uint32(p.traits), Whole: p.whole, Scale: p.scale, Spelling: spellingNames[p.how]}
	for _, m := range p.members {
		c.Members = append(c.Members, m.store())
	}
	if p.element != nil {
		c.Element = new(p.element.store())
	}
	return c
}

func restore(c manifest.TextColumn) *profile {
	p := &profile{name: c.Name, traits: traits(c.Traits), whole: c.Whole, scale: c.Scale, how: spellingNamed(c.Spelling)}
	for _, m := range c.Members {
		*p.member(m.Name) = *restore(m)
	}
	if c.Element != nil {
		p.element = restore(*c.Element)
	}
	return p
}

// members settles the columns of rows or of objects. Those that there were before stay in their places.
func (s *settler) members(prefix string, parents []part, before types.Type) (columns []types.Column, err error) {
	columns = slices.Clone(before.Fields)
	parts := map[string][]part{}
	for _, c := range columns {
		parts[types.FoldName(c.Name)] = []part{}
	}
	for _, parent := range parents {
		for _, m := range parent.members {
			name := types.FoldName(m.name)
			if parts[name] == nil {
				columns = append(columns, types.Column{Name: m.name})
			}
			parts[name] = append(parts[name], part{m, parent.file, parent.survey})
		}
	}
	for i, c := range columns {
		if columns[i].Type, err = s.column(prefix+c.Name, parts[types.FoldName(c.Name)], c.Type); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// column settles a type, which must hold what the type before did, if there was one.
func (s *settler) column(name string, parts []part, before types.Type) (t types.Type, err error) {
	fresh := slices.IndexFunc(parts, func(p part) bool { return p.survey != nil })
	if fresh < 0 && before.ID != "" {
		return before, nil
	}
	var given *types.Type
	if fresh >= 0 {
		given = parts[fresh].given
	}
	all, old := sum(parts), sum(parts[:max(0, fresh)])
	switch hadValues := old.traits&allKinds != 0 || old.has(irregular); {
	case given != nil:
		t = *given
	case before.ID == types.JSON || before.ID == types.Varchar && hadValues:
		return before, nil
	case before.ID == types.Varchar:
		before, t = types.Type{}, all.choose()
	case before.ID == "":
		t = all.choose()
	default:
		all.cover(before)
		if t = all.choose(); familyOf(t) != familyOf(before) {
			return t, conflict(name, parts[fresh:], before)
		}
	}
	switch {
	case t.ID == types.Struct:
		t.Fields, err = s.members(name+".", parts, before)
		if given == nil && err == nil && (len(t.Fields) == 0 || len(t.Fields) > mostMembers) {
			t = types.Of(types.JSON)
		}
	case t.ID == types.List:
		t, err = s.list(name, parts, before)
	case t.IsNumber():
		err = s.spell(name, parts, marks)
	case t.IsCalendar() && given == nil && all.has(zoned|unzoned):
		err = errs.New(errs.InvalidDatetime, "column %q has times with an offset from UTC and times with none, as of %q", name, parts[len(parts)-1].file.Path).
			WithHint("If those with none are in UTC, give %s.", typesOption(name, "timestamptz"))
	case t.IsCalendar():
		err = s.spell(name, parts, orders)
	case given == nil:
		s.explainText(name, parts, all)
	}
	if given != nil {
		t = *given
	}
	return t, err
}

func (s *settler) list(name string, lists []part, before types.Type) (types.Type, error) {
	var parts []part
	for _, p := range lists {
		if p.element != nil {
			parts = append(parts, part{p.element, p.file, p.survey})
		}
	}
	if before.ID == types.List {
		before = before.Fields[0].Type
	}
	element, err := s.column(name, parts, before)
	return types.Type{ID: types.List, Fields: []types.Column{{Name: "element", Type: element}}}, err
}

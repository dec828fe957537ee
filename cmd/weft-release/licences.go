package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/licensecheck"
)

// shippable are the licences whose terms an archive meets with the notices alone.
// MPL-2.0 also asks where the source is, which the notices say of every module.
var shippable = []string{"Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "MIT", "MPL-2.0", "PostgreSQL"}

var (
	licenceFile = regexp.MustCompile(`(?i)^(\w+_)?(licen[cs]e|copying)([._-][\w.-]+)?$`)
	noticeFile  = regexp.MustCompile(`(?i)^(notices?|copyright|patents)(\.txt|\.md)?$`)

	cComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
	grant    = regexp.MustCompile(`Redistribution and use|Permission is hereby granted|Permission to use`)
	word     = regexp.MustCompile(`\w+`)
)

// legalText is a licence or a notice, and the file of its module that it is from.
type legalText struct{ file, text string }

// legalTexts fails for a module that has no licence at its root, or any that is not shippable.
func (m *module) legalTexts() (texts []legalText, licences []string, err error) {
	if texts, err = m.legalFiles(); err != nil {
		return nil, nil, err
	}
	licensed := false
	for _, t := range texts {
		if !licenceFile.MatchString(filepath.Base(t.file)) {
			continue
		}
		found := licensecheck.Scan([]byte(t.text)).Match
		if len(found) == 0 {
			return nil, nil, fmt.Errorf("%s has an unknown licence in %s", m.Path, t.file)
		}
		for _, match := range found {
			if !slices.Contains(shippable, match.ID) {
				return nil, nil, fmt.Errorf("%s has the licence %s in %s, which is not among those that Weft may ship", m.Path, match.ID, t.file)
			}
			licences = append(licences, match.ID)
		}
		licensed = licensed || filepath.Dir(t.file) == "."
	}
	if !licensed {
		return nil, nil, fmt.Errorf("%s %s has no licence file; use a version that has one, or do without it", m.Path, m.Version)
	}
	slices.Sort(licences)
	comments, err := m.licencesInC()
	return append(texts, comments...), slices.Compact(licences), err
}

func (m *module) legalFiles() (texts []legalText, err error) {
	for _, folder := range m.folders {
		files, err := os.ReadDir(filepath.Join(m.Dir, folder))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name := file.Name()
			if file.IsDir() || filepath.Ext(name) == ".go" || !licenceFile.MatchString(name) && !noticeFile.MatchString(name) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(m.Dir, folder, name))
			if err != nil {
				return nil, err
			}
			texts = append(texts, legalText{filepath.Join(folder, name), string(text)})
		}
	}
	return texts, nil
}

// licencesInC finds the licences that C code taken from elsewhere has in its comments, and returns each once.
func (m *module) licencesInC() (texts []legalText, err error) {
	seen := map[string]bool{}
	for _, file := range m.cFiles {
		source, err := os.ReadFile(filepath.Join(m.Dir, file))
		if err != nil {
			return nil, err
		}
		for _, comment := range cComment.FindAllString(string(source), -1) {
			if !grant.MatchString(comment) {
				continue
			}
			// What precedes the copyright only says what the file is for.
			terms := strings.Join(word.FindAllString(comment[max(0, strings.Index(comment, "Copyright")):], -1), " ")
			if !seen[terms] {
				seen[terms] = true
				texts = append(texts, legalText{file, comment})
			}
		}
	}
	return texts, nil
}

package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// module is a Go module, with the parts of it that are linked.
type module struct {
	Path, Version, Dir string
	Main               bool

	// folders are those of the linked packages and all above them, relative to Dir.
	folders []string
	// cFiles are the C and C++ sources of the linked packages, relative to Dir.
	cFiles []string
}

// linkedModules returns the modules of others that a program is made of, in order.
func linkedModules(program string) ([]*module, error) {
	listed, err := output("go", "list", "-deps", "-json=Dir,Module,CFiles,CXXFiles", program)
	if err != nil {
		return nil, err
	}
	modules := map[string]*module{}
	for packages := json.NewDecoder(strings.NewReader(listed)); packages.More(); {
		var p struct {
			Dir              string
			Module           *module
			CFiles, CXXFiles []string
		}
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		if p.Module == nil || p.Module.Main {
			continue
		}
		m := cmp.Or(modules[p.Module.Path], p.Module)
		modules[m.Path] = m
		folder, err := filepath.Rel(m.Dir, p.Dir)
		if err != nil {
			return nil, err
		}
		m.addPackage(folder, append(p.CFiles, p.CXXFiles...))
	}
	return slices.SortedFunc(maps.Values(modules), func(a, b *module) int { return cmp.Compare(a.Path, b.Path) }), nil
}

func (m *module) addPackage(folder string, cFiles []string) {
	for _, name := range cFiles {
		m.cFiles = append(m.cFiles, filepath.Join(folder, name))
	}
	for ; !slices.Contains(m.folders, folder); folder = filepath.Dir(folder) {
		m.folders = append(m.folders, folder)
	}
	slices.Sort(m.folders)
}

package main

import (
	"debug/elf"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// sharedLibraries lists what a Linux program loads, each with the newest versions of it that the program asks for.
func sharedLibraries(path string) ([]string, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	libraries, err := file.ImportedLibraries()
	if err != nil {
		return nil, err
	}
	symbols, err := file.ImportedSymbols()
	for i, library := range libraries {
		var versions []string
		for _, symbol := range symbols {
			if symbol.Library == library {
				versions = append(versions, symbol.Version)
			}
		}
		libraries[i] = strings.Join(append([]string{library}, newestOfEach(versions)...), " ")
	}
	return libraries, err
}

// newestOfEach keeps the highest of each family of symbol versions: GLIBC_2.34 of that and GLIBC_2.4.
func newestOfEach(versions []string) []string {
	newest := map[string]string{}
	for _, version := range versions {
		family, _, _ := strings.Cut(version, "_")
		if slices.Compare(numbersOf(version), numbersOf(newest[family])) >= 0 {
			newest[family] = version
		}
	}
	return slices.Sorted(maps.Values(newest))
}

func numbersOf(version string) (numbers []int) {
	_, dotted, _ := strings.Cut(version, "_")
	for part := range strings.SplitSeq(dotted, ".") {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers
}

package planner

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/types"
)

// referenceRow is 100 bytes raw and 10 in Parquet. The other sizes are assumed, as docs/scale.md says.
var referenceRow = RowSize{InMemory: 100, Encoded: 10, Scattered: 16, Keys: 8, KeysEncoded: 1, Bloom: 1.5, Node: 25_000}

var referenceFleet = Fleet{Limits: Limits{Threads: 96, MemoryBytes: 800e9}, Executors: 100}

// referenceDataset has 100,000 files of 1 GB, in row groups of a million rows.
func referenceDataset(keys ...string) *manifest.Manifest {
	m := &manifest.Manifest{
		Name: manifest.Name{Schema: "public", Name: "events"}, Columns: make([]types.Column, 20),
		Structure: &manifest.Structure{PartitionBytes: 1.002e9}, Segments: make([]manifest.Segment, 1),
	}
	for i, key := range keys {
		m.Structure.Partitionings = append(m.Structure.Partitionings, manifest.Partitioning{Name: key, Fields: []int{i}})
	}
	for f := range 100_000 {
		m.Segments[0].Files = append(m.Segments[0].Files,
			manifest.SourceFile{Path: fmt.Sprintf("s3://lake/events/%06d.parquet", f), Size: 1e9, RowGroups: slices.Repeat([]int64{1e6}, 100)})
	}
	return m
}

func TestTheManualShowsThePlanOfTheReferenceDatasetWhichTakesUnder2GB(t *testing.T) {
	m := referenceDataset("place")
	f, err := ForecastStructure(m, referenceRow, referenceFleet)
	if err != nil {
		t.Fatal(err)
	}
	// Sys never falls, so it bounds the peak.
	var memory runtime.MemStats
	if runtime.ReadMemStats(&memory); memory.Sys >= 2e9 {
		t.Errorf("planning took %d bytes", memory.Sys)
	}
	if f.Partitions < 99_000 || f.Partitions > 100_000 {
		t.Errorf("there are %.0f partitions", f.Partitions)
	}
	for _, c := range f.Phases {
		if c.memory > float64(referenceFleet.MemoryBytes) || c.Disk > float64(referenceFleet.FetchedBytes()) || c.Tasks > 10_000 {
			t.Errorf("a phase does not fit the executors: %+v", c)
		}
		if c.Name == "merge" && c.memory > f.Cells*referenceRow.Node/1000 {
			t.Errorf("the merge holds %.0f bytes", c.memory)
		}
	}
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "scale.md"))
	if plan := strings.Join(f.Lines(m), "\n"); err != nil || !strings.Contains(string(manual), plan) {
		t.Errorf("docs/scale.md (%v) should show:\n%s", err, plan)
	}
}

func TestExecutorsTooSmallForAPetabyteAreRefused(t *testing.T) {
	_, err := ForecastStructure(referenceDataset("place", "time"), referenceRow, Fleet{Limits: Limits{Threads: 4, MemoryBytes: 8e9}, Executors: 1000})
	if !errs.Has(err, errs.LimitExceeded) {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestScatterTasksReadEachRowGroupOnce(t *testing.T) {
	m := datasetOfSize(0, manifest.Structure{})
	for _, groups := range [][]int64{{5e5, 0, 1, 7e6}, {}, {3}, {0}, slices.Repeat([]int64{1e5}, 90), {2e6, 2e6}} {
		m.Segments[0].Files = append(m.Segments[0].Files, manifest.SourceFile{RowGroups: groups})
	}
	for _, executors := range []int{1, 2, 7, 1000} {
		fleet := Fleet{Limits: Limits{Threads: executors, MemoryBytes: 1e9}, Executors: executors}
		spans, times := ScatterTasks(m, 100, fleet), map[[2]int]int{}
		for _, span := range spans {
			parts := ReadParts(m, span, fleet.Limits)
			if len(parts) == 0 {
				t.Errorf("%d executors: the task %v is empty", executors, span)
			}
			for _, part := range parts {
				for g := range m.Segments[0].Files[part.File].RowGroups {
					if part.Groups == nil || slices.Contains(part.Groups, g) {
						times[[2]int{part.File, g}]++
					}
				}
			}
		}
		for f, file := range m.Segments[0].Files {
			for g, rows := range file.RowGroups {
				if n := times[[2]int{f, g}]; rows > 0 && n != 1 {
					t.Errorf("%d executors: row group %d of file %d is read %d times", executors, g, f, n)
				}
			}
		}
		if len(spans) < min(executors, 7) {
			t.Errorf("%d executors get %d tasks", executors, len(spans))
		}
	}
}

package bench

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestTheChartPutsTimesOnALogarithmicAxis(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chart.svg")
	err := layOutChart("title", "peer", []timing{
		{query: query{class: "scan", name: "a < b & c"}, weft: time.Second, peer: 100 * time.Millisecond},
		{query: query{class: "rollup", name: "totals"}, weft: time.Millisecond, peer: 100 * time.Millisecond},
	}).write(path)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Lines []struct {
			Texts []string `xml:"text"`
			Dots  []struct {
				X string `xml:"cx,attr"`
			} `xml:"circle"`
		} `xml:"g"`
	}
	text, _ := os.ReadFile(path)
	if err := xml.Unmarshal(text, &svg); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, line := range svg.Lines {
		got = append(got, line.Texts...)
		for _, dot := range line.Dots {
			got = append(got, dot.X)
		}
	}
	// The axis runs from 1 ms to 10 s, at 100 pixels a decade.
	want := []string{"rollup", "100×", "scan", "0.1×", "totals", "100×", "500", "300", "a < b & c", "0.1×", "500", "600"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

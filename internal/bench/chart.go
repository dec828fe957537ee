package bench

import (
	"bytes"
	"fmt"
	"html/template"
	"math"
	"os"
	"slices"
	"time"
)

// The chart's geometry, in pixels. The template has the rest.
const (
	axisLeft, axisRight = 300, 700
	firstLine, lineStep = 96, 17
)

// chart is what chart.svg draws: a line for each query, on a logarithmic axis of time.
type chart struct {
	Title, Peer string
	Height      int
	Ticks       []tick
	Classes     []chartLine
	Queries     []chartLine
}

type tick struct {
	X     int
	Label string
}

type chartLine struct {
	Name, SpeedUp   string
	Y, WeftX, PeerX int
}

func layOutChart(title, peer string, timings []timing) chart {
	var times []time.Duration
	for _, t := range timings {
		times = append(times, t.weft, t.peer)
	}
	decade := func(d time.Duration) float64 { return math.Log10(float64(d)) }
	low := math.Floor(decade(slices.Min(times)))
	high := math.Floor(decade(slices.Max(times))) + 1
	x := func(at float64) int { return axisLeft + int(math.Round((at-low)/(high-low)*(axisRight-axisLeft))) }

	c := chart{Title: title, Peer: peer, Height: firstLine}
	for at := low; at <= high; at++ {
		c.Ticks = append(c.Ticks, tick{x(at), time.Duration(math.Pow10(int(at))).String()})
	}
	for _, class := range classes {
		mean := geometricMean(timings, class.name, timing.speedUp)
		if math.IsNaN(mean) {
			continue
		}
		c.Classes = append(c.Classes, chartLine{Name: class.name, SpeedUp: spellSpeedUp(mean), Y: c.Height})
		for _, t := range timings {
			if t.class == class.name {
				c.Height += lineStep
				c.Queries = append(c.Queries, chartLine{t.name, spellSpeedUp(t.speedUp()), c.Height, x(decade(t.weft)), x(decade(t.peer))})
			}
		}
		c.Height += lineStep * 3 / 2
	}
	return c
}

func spellSpeedUp(times float64) string {
	if times < 10 {
		return fmt.Sprintf("%.1f×", times)
	}
	return fmt.Sprintf("%.0f×", times)
}

func (c chart) write(path string) error {
	drawing, err := template.ParseFS(scripts, "scripts/chart.svg")
	if err != nil {
		return err
	}
	var svg bytes.Buffer
	if err := drawing.Execute(&svg, c); err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o666)
}

package parquet

import (
	"math"

	"github.com/weftdb/weft/internal/rows"
	"github.com/weftdb/weft/internal/squeeze"
)

const (
	// A choice is measured again after this many chunks, or sooner if the values change their nature.
	chunksPerTrial = 128
	// slowerEncoding is the share that each of a leaf's candidates must save on the one before.
	slowerEncoding = 1.05
)

// costs weigh a page's size, so that a method must save enough to be worth its slower writing and reading.
var costs = [...]float64{squeeze.Stored: 1, squeeze.Entropy: 1.1, squeeze.Words: 1.15, squeeze.Quick: 1.25, squeeze.Thorough: 1.45}

// choice is how a leaf came out best when it was last measured.
type choice struct {
	encoding int32
	// methods are those of the dictionary's page and of the data page.
	methods [2]squeeze.Method
	// variety is the share of values that were distinct then, and density the bytes of one.
	variety, density float64
	uses             int
}

func (c *choice) suits(variety float64) bool {
	return c != nil && c.uses < chunksPerTrial && math.Abs(variety-c.variety) < 0.2
}

// used counts a chunk. One that came out much larger than the trial's brings the next trial nearer.
func (c *choice) used(density float64) {
	if c.uses++; density > 1.3*c.density+0.1 {
		c.uses += chunksPerTrial / 8
	}
}

// choose tries each of a leaf's encodings with each method.
func (e *Encoder) choose(leaf *node, variety float64, values *rows.Vector, tally *rows.Tally) (best *choice, err error) {
	lowest, weight := math.Inf(1), 1.0
	for _, encoding := range candidates(leaf, variety) {
		if err := e.fillPages(leaf, encoding, values, tally); err != nil {
			return nil, err
		}
		c, total := &choice{encoding: encoding, variety: variety}, 0.0
		for p, page := range e.pages {
			isWords := leaf.physical == physicalDouble && (p == dictionaryPage || encoding == encodingPlain)
			method, size, err := e.chooseMethod(page, isWords, encoding != encodingDictionary)
			if err != nil {
				return nil, err
			}
			c.methods[p], c.density, total = method, c.density+size/float64(values.Len), total+size*costs[method]
		}
		// A small dictionary is not worth a codec for the whole chunk.
		if c.methods[dataPage] == squeeze.Stored && float64(len(e.pages[dictionaryPage])+len(e.pages[dataPage])) < costs[squeeze.Entropy]*total {
			c.methods[dictionaryPage] = squeeze.Stored
		}
		if total*weight < lowest {
			best, lowest = c, total*weight
		}
		weight *= slowerEncoding
	}
	return best, nil
}

func (e *Encoder) chooseMethod(page []byte, isWords, thorough bool) (best squeeze.Method, size float64, err error) {
	size = float64(len(page))
	for method := squeeze.Entropy; method <= squeeze.Thorough && len(page) > 0; method++ {
		// The thorough method is worth a trial only where the quick one has found more than the others.
		if method == squeeze.Words && !isWords || method == squeeze.Thorough && (!thorough || best != squeeze.Quick) {
			continue
		}
		if e.compressed, err = e.compressor.Append(e.compressed[:0], page, method); err != nil {
			return best, size, err
		}
		if tried := float64(len(e.compressed)); tried*costs[method] < size*costs[best] {
			best, size = method, tried
		}
	}
	return best, size, nil
}

// candidates lists a leaf's encodings, from the quickest to read.
func candidates(leaf *node, variety float64) []int32 {
	all := []int32{encodingDictionary, encodingPlain}
	switch leaf.physical {
	case physicalBoolean:
		return all[1:]
	case physicalInt32, physicalInt64:
		all = append(all, encodingDelta)
	case physicalBytes:
		all = append(all, encodingDeltaLength, encodingDeltaPrefix)
	}
	switch {
	case variety > 0.8:
		return all[1:]
	case variety < 0.02:
		// Engines filter and group a small dictionary far faster than anything else.
		return all[:1]
	}
	return all
}

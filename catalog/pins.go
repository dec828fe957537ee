package catalog

import (
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/manifest"
)

// Pin is Get for a reader of the version's files. Any version that it returns counts as InUse until it is given to Unpin.
func (c *Catalog) Pin(name manifest.Name) (*manifest.Manifest, error) {
	c.pinsMu.Lock()
	defer c.pinsMu.Unlock()
	m, err := c.Get(name)
	if m != nil {
		c.pins[m]++
	}
	return m, err
}

// Unpin ends one Pin.
func (c *Catalog) Unpin(m *manifest.Manifest) {
	c.pinsMu.Lock()
	defer c.pinsMu.Unlock()
	if c.pins[m]--; c.pins[m] <= 0 {
		delete(c.pins, m)
	}
}

// InUse returns the versions that are pinned, and the latest ones. From then on, Pin gives only these or later ones.
func (c *Catalog) InUse() []*manifest.Manifest {
	c.pinsMu.Lock()
	defer c.pinsMu.Unlock()
	return slices.AppendSeq(c.List(), maps.Keys(c.pins))
}

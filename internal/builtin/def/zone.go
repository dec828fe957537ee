package def

import (
	"sync"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/pgtree"
)

// zones has each session's zone by name, since one with a fixed offset cannot be loaded from its name.
var zones sync.Map

// ZoneArgument is the constant that passes the session's zone to a function.
func (c *Call) ZoneArgument() *pg.Node {
	zones.LoadOrStore(c.Zone.String(), c.Zone)
	return pgtree.Text(c.Zone.String())
}

// ZoneNamed reads a ZoneArgument, which another process may have made.
func ZoneNamed(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if at, notOffset := time.Parse("GMT-07:00", name); notOffset == nil {
		_, offset := at.Zone()
		zone, err = time.FixedZone(name, offset), nil
	}
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

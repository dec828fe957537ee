package slicing

import (
	"time"

	"github.com/weftdb/weft/internal/manifest"
)

// CalendarOf numbers the units of a dataset's time field.
func CalendarOf(m *manifest.Manifest) Calendar {
	c := Calendar{Zone: time.UTC}
	if zone, err := time.LoadLocation(m.Structure.CalendarZone); err == nil {
		c.Zone = zone
	}
	if m.Structure.TimeField != nil {
		c.Type = m.Fields()[*m.Structure.TimeField].Type
	}
	return c
}

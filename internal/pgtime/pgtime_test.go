package pgtime_test

import (
	"testing"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtime"
	"github.com/weftdb/weft/internal/pgtime/picture"
	"github.com/weftdb/weft/internal/pgvalue"
	"github.com/weftdb/weft/internal/types"
)

func TestZonesAreFoundInAnyCase(t *testing.T) {
	for _, name := range []string{"America/Port-au-Prince", "Africa/Dar_es_Salaam", "Europe/Isle_of_Man", "Antarctica/McMurdo", "US/Pacific",
		"Etc/GMT+5", "America/Argentina/Buenos_Aires", "Australia/NSW", "NZ-CHAT", "EST5EDT", "Japan"} {
		if zone, err := pgtime.Zone(name); err != nil || zone.String() != name {
			t.Errorf("%s gives %v, %v", name, zone, err)
		}
	}
	for _, name := range []string{"", "Local", "../UTC", "/etc/localtime", "Europe", "UTC+999", "AAA5BBB,nonsense"} {
		if zone, err := pgtime.Zone(name); !errs.Has(err, errs.InvalidParameter) {
			t.Errorf("%q gives %v, %v", name, zone, err)
		}
	}
}

func TestOnlyZonesThatNeverChangedAreFixed(t *testing.T) {
	for name, want := range map[string]bool{"UTC": true, "Etc/UTC": true, "Etc/GMT+5": true, "PST": true, "UTC+3": true, "Asia/Tokyo": false, "AAA5BBB": false} {
		if zone, err := pgtime.Zone(name); err != nil || pgtime.IsFixed(zone) != want {
			t.Errorf("%s: want %t; %v", name, want, err)
		}
	}
}

// FuzzInput checks that no text panics or is refused without a SQLSTATE, and that what is read prints as text that reads the same.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{"2025-11-02T01:30:00.5-04", "January 8, 99 BC 4:05 pm America/New_York", "J2451187.5", "-1-2 +3 -4:05:06.7 ago", "P1Y2.5MT-3S"} {
		f.Add(seed, `FXY,YYY-FMMonth DDth "at" HH12:MI.US TZH IDDD`)
	}
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		f.Skip(err)
	}
	f.Fuzz(func(t *testing.T, text, format string) {
		accepted := func(_ any, err error) bool {
			if errs.Has(err, errs.Internal) {
				t.Errorf("%q, %q: %v", text, format, err)
			}
			return err == nil
		}
		accepted(pgtime.ParseTime(text, zone))
		accepted(picture.Of(format).ReadInstant(text, zone))
		if at, err := pgtime.ParseInstant(text, zone); accepted(at, err) && !pgtime.IsInfinite(at) {
			accepted(picture.Of(format).Timestamp(at, zone))
			shown := string(pgvalue.AppendText(nil, types.Of(types.TimestampTZ), at, zone))
			if again, err := pgtime.ParseInstant(shown, time.UTC); again != at {
				t.Errorf("%q is %s, which reads as %d, %v", text, shown, again, err)
			}
		}
		if v, err := pgtime.ParseInterval(text, pgtime.AllFields); accepted(v, err) {
			accepted(picture.Of(format).Interval(v))
			shown := string(pgvalue.AppendText(nil, types.Of(types.Interval), v, nil))
			if again, err := pgtime.ParseInterval(shown, pgtime.AllFields); again != v {
				t.Errorf("%q is %s, which reads as %v, %v", text, shown, again, err)
			}
		}
	})
}

package pgtime

import (
	"strings"
	"sync"
	"time"
)

// minutesEast lists the abbreviations that mean one offset all year. Where a country disagrees, as India does on IST, PostgreSQL's reading holds.
var minutesEast = map[int]string{
	-600: "hst", -540: "akst", -480: "akdt pst", -420: "mst pdt", -360: "cst mdt", -300: "cdt cot est pet", -240: "ast bot edt",
	-210: "nst", -180: "adt brt clst uyt", -150: "ndt", -120: "brst", -60: "azot", 0: "azost gmt uct ut utc wet z zulu",
	60: "bst cet met mez wat", 120: "cest eet ist mest mesz sast", 180: "eat eest fet idt", 210: "irt", 240: "msd mut", 270: "aft",
	300: "mvt pkt uzt", 345: "npt", 360: "almt bdt", 390: "mmt", 420: "ict", 480: "awst hkt myt pht", 540: "jst kst", 570: "acst",
	600: "aest pgt", 630: "acdt lhst", 660: "aedt", 720: "fjt nzst nzt", 765: "chast", 780: "nzdt", 825: "chadt",
}

// movedAbbreviations have meant several offsets, and follow a zone.
var movedAbbreviations = map[string]string{
	"art": "america/argentina/buenos_aires", "azt": "asia/baku", "clt": "america/santiago", "get": "asia/tbilisi",
	"msk": "europe/moscow", "pyt": "america/asuncion", "sgt": "asia/singapore", "vet": "america/caracas",
}

var fixedAbbreviations = sync.OnceValue(func() map[string]*time.Location {
	zones := map[string]*time.Location{}
	for minutes, names := range minutesEast {
		for name := range strings.FieldsSeq(names) {
			zones[name] = time.FixedZone("", 60*minutes)
		}
	}
	return zones
})

// abbreviated takes lower case, and returns nil for what is no abbreviation.
func abbreviated(name string) *time.Location {
	if moved, ok := movedAbbreviations[name]; ok {
		return namedZone(moved)
	}
	return fixedAbbreviations()[name]
}

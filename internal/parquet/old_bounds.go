package parquet

import "slices"

// More numbers of fields in parquet.thrift.
const (
	metadataType, metadataStatistics = 1, 12
	statisticsOldMax, statisticsMax  = 1, 5
)

// HasSignedBounds reports whether a chunk has only the deprecated bounds, which old writers found by comparing bytes and
// integers as signed. They are wrong for text, decimals in bytes, and unsigned integers, which count only if asked for.
func (f *Footer) HasSignedBounds(ofIntegers bool) bool {
	return slices.ContainsFunc(f.Groups, func(g Group) bool {
		return slices.ContainsFunc(g.Chunks, func(e Extent) bool {
			var ofBytes, old, current bool
			eachField(memberOf(e.raw, chunkMetadata), func(f rawField) {
				if f.id == metadataType {
					ofBytes = f.number() == int64(physicalBytes) || f.number() == int64(physicalFixed)
				} else if f.id == metadataStatistics && f.kind == thriftStruct {
					eachField(f.value, func(f rawField) { old, current = old || f.id == statisticsOldMax, current || f.id == statisticsMax })
				}
			})
			return old && !current && (ofBytes || ofIntegers)
		})
	})
}

func memberOf(raw []byte, id int64) (value []byte) {
	eachField(raw, func(f rawField) {
		if f.id == id && f.kind == thriftStruct {
			value = f.value
		}
	})
	return value
}

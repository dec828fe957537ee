// Package decoders finds the decoder of a source format by its name.
package decoders

import (
	"github.com/weftdb/weft/internal/format"
	"github.com/weftdb/weft/internal/format/arrowfile"
	"github.com/weftdb/weft/internal/format/avrofile"
	"github.com/weftdb/weft/internal/format/textfile"
)

// The source formats, as a manifest names them.
const (
	Parquet = "parquet"
	Arrow   = "arrow"
	Avro    = "avro"
	CSV     = "csv"
	JSON    = "json"
)

var byName = map[string]format.Decoder{Arrow: arrowfile.NewDecoder(), Avro: avrofile.Decoder{}, CSV: textfile.Decoder{}, JSON: textfile.Decoder{}}

// For returns nil for Parquet, which DuckDB reads.
func For(name string) format.Decoder { return byName[name] }

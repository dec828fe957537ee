package pgwire

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgtypes"
	"github.com/weftdb/weft/internal/pgvalue"
)

const (
	// maxCount bounds columns and parameters, which the protocol counts in 16 bits.
	maxCount = math.MaxUint16
	// maxRowBytes is PostgreSQL's limit, and so what clients are built for.
	maxRowBytes = 1<<30 - 1
)

func (f Field) oid() uint32 {
	if f.OID != 0 {
		return f.OID
	}
	return pgvalue.OID(f.Type)
}

func formatAt(formats []pgvalue.Format, i int) pgvalue.Format {
	if formats == nil {
		return pgvalue.Text
	}
	return formats[i]
}

func (c *conn) sendRowDescription(fields []Field, formats []pgvalue.Format) error {
	if len(fields) == 0 {
		c.out.send(&pgproto3.NoData{})
		return nil
	}
	if len(fields) > maxCount {
		return errs.New(errs.LimitExceeded, "a result can have at most %d columns", maxCount)
	}
	described := make([]pgproto3.FieldDescription, len(fields))
	for i, f := range fields {
		oid, modifier := f.oid(), int32(-1)
		if f.OID == 0 {
			modifier = pgtypes.Modifier(f.Type)
		}
		described[i] = pgproto3.FieldDescription{
			Name: []byte(cString(f.Name)), DataTypeOID: oid, DataTypeSize: pgvalue.Size(oid),
			TypeModifier: modifier, Format: int16(formatAt(formats, i)),
		}
	}
	c.out.send(&pgproto3.RowDescription{Fields: described})
	return nil
}

// chooseEncoders fits the result to what the client was told, which may be from before a table changed.
func (p *portal) chooseEncoders(zone *time.Location) error {
	actual := p.result.Fields()
	if len(actual) != len(p.fields) {
		return resultChanged().WithDetail("It had %d columns, and now has %d.", len(p.fields), len(actual))
	}
	p.encoders = make([]pgvalue.Encoder, len(actual))
	for i, f := range actual {
		told := p.fields[i]
		encoder, ok := pgvalue.NewEncoder(f.Type, told.oid(), formatAt(p.formats, i), zone)
		if !ok || f.Name != told.Name {
			return resultChanged().WithDetail("Column %d was %q %s, and is now %q %s.", i+1, told.Name, told.Type, f.Name, f.Type)
		}
		p.encoders[i] = encoder
	}
	return nil
}

// resultChanged has PostgreSQL's words, since drivers match them to prepare the statement again.
func resultChanged() *errs.Error {
	return errs.New(errs.FeatureNotSupported, "cached plan must not change result type").
		WithHint("Prepare the statement again.")
}

// appendDataRow encodes in place, where pgproto3.DataRow would copy every value.
func appendDataRow(dst []byte, row []any, encoders []pgvalue.Encoder) ([]byte, error) {
	dst = append(dst, 'D')
	start := len(dst)
	dst = binary.BigEndian.AppendUint16(append(dst, 0, 0, 0, 0), uint16(len(encoders)))
	for i, encoder := range encoders {
		var err error
		if dst, err = encoder.AppendField(dst, row[i]); err != nil {
			return nil, err
		}
	}
	size := len(dst) - start
	if size > maxRowBytes {
		return nil, errs.New(errs.LimitExceeded, "a row of %d bytes is over the limit of %d", size, maxRowBytes)
	}
	binary.BigEndian.PutUint32(dst[start:], uint32(size))
	return dst, nil
}

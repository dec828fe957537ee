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

func (f Field) oid() uint32 { return pgvalue.OID(f.Type) }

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
		described[i] = pgproto3.FieldDescription{
			Name: []byte(cString(f.Name)), DataTypeOID: f.oid(), DataTypeSize: pgvalue.Size(f.oid()),
			TypeModifier: pgtypes.Modifier(f.Type), Format: int16(formatAt(formats, i)),
		}
	}
	c.out.send(&pgproto3.RowDescription{Fields: described})
	return nil
}

// takeFields is for a result that the client has not described or chosen formats for.
func (p *portal) takeFields() {
	p.fields = p.result.Fields()
	p.formats = make([]pgvalue.Format, len(p.fields))
	for i, f := range p.fields {
		if f.Binary {
			p.formats[i] = pgvalue.Binary
		}
	}
}

func (p *portal) chooseEncoders(zone *time.Location) (err error) {
	if err := CheckUnchanged(p.fields, p.result.Fields()); err != nil {
		return err
	}
	p.encoders = make([]pgvalue.ColumnEncoder, len(p.fields))
	for i, f := range p.result.Fields() {
		if p.encoders[i], err = f.Encoder(p.formats[i], zone); err != nil {
			return err
		}
	}
	return nil
}

// Encoder writes the field's values as the type that it is announced as.
func (f Field) Encoder(format pgvalue.Format, zone *time.Location) (pgvalue.ColumnEncoder, error) {
	encoder, ok := pgvalue.NewColumnEncoder(f.Type, f.oid(), format, zone)
	if !ok {
		return encoder, errs.New(errs.Internal, "column %q is held as %s, which cannot be sent as %s", f.Name, f.Type, pgtypes.Shown(f.Type))
	}
	return encoder, nil
}

// CheckUnchanged refuses a result that is no longer what a statement was prepared with.
func CheckUnchanged(told, actual []Field) error {
	if len(actual) != len(told) {
		return resultChanged().WithDetail("It had %d columns, and now has %d.", len(told), len(actual))
	}
	for i, f := range actual {
		if was := told[i]; f.Name != was.Name || f.oid() != was.oid() {
			return resultChanged().WithDetail("Column %d was %q %s, and is now %q %s.",
				i+1, was.Name, pgtypes.Shown(was.Type), f.Name, pgtypes.Shown(f.Type))
		}
	}
	return nil
}

// resultChanged has PostgreSQL's words, since drivers match them to prepare the statement again.
func resultChanged() *errs.Error {
	return errs.New(errs.FeatureNotSupported, "cached plan must not change result type").
		WithHint("Prepare the statement again.")
}

// sendBatch encodes in place, where pgproto3.DataRow would copy every value.
func (c *conn) sendBatch(batch pgvalue.Batch, encoders []pgvalue.ColumnEncoder) error {
	buffer := c.rows[:0]
	defer func() {
		if c.out.write(buffer); cap(buffer) <= 2*writeBuffer {
			c.rows = buffer
		}
	}()
	for row := batch.Start; row < batch.End; row++ {
		start := len(buffer) + 1
		longer, err := pgvalue.AppendRow(append(buffer, 'D', 0, 0, 0, 0), encoders, batch.Columns, row)
		if err != nil {
			return err
		}
		size := len(longer) - start
		if size > maxRowBytes {
			return errs.New(errs.LimitExceeded, "a row of %d bytes is over the limit of %d", size, maxRowBytes)
		}
		binary.BigEndian.PutUint32(longer[start:], uint32(size))
		if buffer = longer; len(buffer) >= writeBuffer {
			c.out.write(buffer)
			buffer = buffer[:0]
		}
	}
	return c.ctx.Err()
}

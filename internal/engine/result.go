package engine

import (
	"io"

	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/pgwire"
)

// ready is a result that is all in memory.
type ready struct {
	fields []pgwire.Field
	rows   [][]any
	tag    string
}

// done is the result of a statement that returns no rows.
func done(tag string) *ready { return &ready{tag: tag} }

func (r *ready) Fields() []pgwire.Field { return r.fields }
func (r *ready) Tag() string            { return r.tag }
func (r *ready) Close() error           { return nil }

func (r *ready) Next() ([][]any, error) {
	rows := r.rows
	if r.rows = nil; len(rows) == 0 {
		return nil, io.EOF
	}
	return rows, nil
}

func textFields(names ...string) []pgwire.Field {
	fields := make([]pgwire.Field, len(names))
	for i, name := range names {
		fields[i] = pgwire.Field{Name: name, Type: types.Of(types.Varchar)}
	}
	return fields
}

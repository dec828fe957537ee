package planner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/hilbert"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/ordinal"
	"github.com/weftdb/weft/internal/parquet"
	"github.com/weftdb/weft/internal/pgtree"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/sql"
)

const mostPartitionings = 3

// Define checks the keys of PARTITION BY against a dataset's columns.
func Define(ctx context.Context, conn *duck.Conn, columns []types.Column, keys []sql.Key, zone *time.Location) (*manifest.Structure, error) {
	if len(keys) > mostPartitionings {
		return nil, errs.New(errs.LimitExceeded, "PARTITION BY has %d partitionings, and a dataset may have at most %d", len(keys), mostPartitionings).
			WithHint("Put keys that are queried together in parentheses, as in (lat, lon): they count as one.").At(keys[mostPartitionings].Position)
	}
	if _, err := parquet.NewSchema(columns); err != nil {
		return nil, err
	}
	d := &definer{conn: conn, columns: columns, structure: &manifest.Structure{}}
	for _, key := range keys {
		if err := d.addPartitioning(ctx, key); err != nil {
			return nil, err
		}
	}
	if d.usesZone {
		d.structure.TimeZone = zone.String()
	}
	return d.structure, nil
}

type definer struct {
	conn      *duck.Conn
	columns   []types.Column
	structure *manifest.Structure
	usesZone  bool
}

func (d *definer) addPartitioning(ctx context.Context, key sql.Key) error {
	if len(key.Exprs) > hilbert.MaxAxes {
		return errs.New(errs.LimitExceeded, "a Hilbert curve may join at most %d keys, and this one has %d", hilbert.MaxAxes, len(key.Exprs)).
			WithHint("Keep the two or three that queries filter on most.").At(key.Position)
	}
	var p manifest.Partitioning
	var names, texts []string
	for _, expr := range key.Exprs {
		field, text, err := d.addKey(ctx, key, expr)
		if err != nil {
			return err
		}
		if slices.Contains(p.Fields, field) {
			return repeatedKey(text, sql.Position(key, expr))
		}
		name := text
		if field < len(d.columns) {
			name = d.columns[field].Name
		}
		p.Fields, names, texts = append(p.Fields, field), append(names, name), append(texts, text)
	}
	p.Name, p.Text = strings.Join(names, "+"), strings.Join(texts, ", ")
	if len(texts) > 1 {
		p.Text = "(" + p.Text + ")"
	}
	for _, other := range d.structure.Partitionings {
		if slices.Equal(slices.Sorted(slices.Values(other.Fields)), slices.Sorted(slices.Values(p.Fields))) {
			return repeatedKey(p.Text, key.Position)
		}
	}
	if key.Alias != "" {
		alias, err := sql.ToPostgres(pgtree.Column(key.Alias))
		if err != nil {
			return err
		}
		p.Name, p.Text = key.Alias, p.Text+" AS "+alias
	}
	if slices.ContainsFunc(d.structure.Partitionings, func(other manifest.Partitioning) bool { return other.Name == p.Name }) {
		return errs.New(errs.DuplicateObject, "two partitionings are named %q", p.Name).WithHint("Give one another name with AS.").At(key.Position)
	}
	d.structure.Partitionings = append(d.structure.Partitionings, p)
	return nil
}

func repeatedKey(text string, position int) error {
	return errs.New(errs.DuplicateColumn, "key %s appears twice in PARTITION BY", text).WithHint("Remove one of them.").At(position)
}

// addKey returns the field that holds a key, and the key's text.
func (d *definer) addKey(ctx context.Context, key sql.Key, written *pg.Node) (field int, text string, err error) {
	position := sql.Position(key, written)
	expr, used, unknown := resolveColumns(written, d.columns, "")
	if unknown != nil {
		return 0, "", unknownColumn(unknown, d.columns).At(sql.Position(key, unknown))
	}
	if text, err = sql.ToPostgres(expr); err != nil {
		return 0, "", err
	}
	derived := manifest.Derived{Text: text}
	if derived.SQL, err = sql.ToDuck(expr); err != nil {
		return 0, "", err
	}
	level, cause, err := stabilityOf(ctx, d.conn, expr)
	if err != nil {
		return 0, "", err
	}
	// A subquery is refused unseen, since binding it could open files.
	if !contains[*pg.Node_SubLink](expr) {
		described, err := d.conn.Describe(ctx, fmt.Sprintf("SELECT %s FROM (%s)", derived.SQL, ShapeSQL(d.columns)))
		if err != nil {
			return 0, "", errs.From(fmt.Errorf("key %s: %w", text, err)).At(position)
		}
		derived.Type = described.Columns[0].Type
	}
	if level != immutable {
		return 0, "", errs.New(errs.InvalidDefinition, "key %s is not deterministic: its value must follow from the row alone", text).
			WithHint("A key cannot use a volatile function such as random(), now(), an aggregate or a subquery.").At(max(position, sql.Position(key, cause)))
	}
	if derived.Type.ID == types.Enum {
		derived.Type = types.Of(types.Varchar)
	}
	// A column that holds only NULLs may have no type.
	if !ordinal.Ordered(derived.Type) && derived.Type.ID != types.Null {
		return 0, "", errs.New(errs.DatatypeMismatch, "key %s has type %s, which cannot be cut into bins", text, derived.Type).
			WithHint("A key is a number, time, text, UUID or boolean: take a part of the value, or cast it.").At(position)
	}
	d.usesZone = d.usesZone || derived.Type.IsZoned()
	if ref := expr.GetColumnRef(); ref != nil && len(ref.Fields) == 1 {
		return used[0], text, nil
	}
	d.usesZone = true
	index := slices.IndexFunc(d.structure.Derived, func(other manifest.Derived) bool { return other.SQL == derived.SQL })
	if index < 0 {
		index, d.structure.Derived = len(d.structure.Derived), append(d.structure.Derived, derived)
	}
	return len(d.columns) + index, text, nil
}

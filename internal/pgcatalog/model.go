// Package pgcatalog shows a snapshot of Weft's state as PostgreSQL's pg_catalog and information_schema,
// and defines the functions that ask about it.
package pgcatalog

import (
	"time"

	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// The schemas that every database has, and the name that a session's temporary one is listed under.
const (
	SystemSchema      = "pg_catalog"
	InformationSchema = "information_schema"
	PublicSchema      = "public"
	TempSchema        = "pg_temp_1"
)

// Kind is pg_class.relkind.
type Kind string

// The kinds of relation. A dataset is a KindTable that is ReadOnly.
const (
	KindTable    Kind = "r"
	KindView     Kind = "v"
	KindIndex    Kind = "i"
	KindSequence Kind = "S"
)

// Schema is a row of pg_namespace.
type Schema struct {
	Name, Comment string

	oid uint32
}

// Relation is a row of pg_class with all that hangs on it.
type Relation struct {
	manifest.Name
	// Identity decides the OID, so it should outlast a rename.
	Identity           string
	Kind               Kind
	ReadOnly, Unlogged bool
	Comment            string
	Columns            []Column
	// Comments are those on columns, by name.
	Comments    map[string]string
	Constraints []Constraint
	// Rows and Bytes are known of a relation that is ReadOnly.
	Rows, Bytes int64
	// Options are shown as its storage parameters, each as name=value.
	Options []any
	// Query and Reads are a view's.
	Query    string
	Reads    []manifest.Name
	Index    *Index
	Sequence *Sequence

	oid, ruleOID uint32
	schema       *Schema
	// An index has its table, and the constraint that it stands for, if any.
	table      *Relation
	constraint *constraint
	indexes    []*Relation
}

// Column is a row of pg_attribute. Expressions, here and below, are in PostgreSQL's SQL.
type Column struct {
	Name    string     `json:"name"`
	Type    types.Type `json:"type"`
	NotNull bool       `json:"not_null,omitempty"`
	// Default is what a Generated column is computed by, too.
	Default   string `json:"default,omitempty"`
	Generated bool   `json:"generated,omitempty"`
	// Identity is "a" for ALWAYS and "d" for BY DEFAULT.
	Identity string `json:"identity,omitempty"`
	// Sequence names the one that the column owns, which is in the table's schema.
	Sequence string `json:"sequence,omitempty"`
}

// ConstraintKind is pg_constraint.contype.
type ConstraintKind string

// The kinds of constraint.
const (
	PrimaryKey ConstraintKind = "p"
	Unique     ConstraintKind = "u"
	Check      ConstraintKind = "c"
	ForeignKey ConstraintKind = "f"
)

// Constraint is a row of pg_constraint.
type Constraint struct {
	Name    string         `json:"name"`
	Kind    ConstraintKind `json:"kind"`
	Columns []string       `json:"columns,omitempty"`
	Check   string         `json:"check,omitempty"`
	// A foreign key references a table in the same schema. Its actions are "a" for none and "r" for RESTRICT.
	References        string   `json:"references,omitempty"`
	ReferencedColumns []string `json:"referenced_columns,omitempty"`
	OnUpdate          string   `json:"on_update,omitempty"`
	OnDelete          string   `json:"on_delete,omitempty"`
	Comment           string   `json:"comment,omitempty"`
}

// HasIndex reports whether an index of the same name stands for the constraint.
func (c Constraint) HasIndex() bool { return c.Kind == PrimaryKey || c.Kind == Unique }

// Index is a row of pg_index.
type Index struct {
	// Table is in the index's schema.
	Table     string     `json:"-"`
	Unique    bool       `json:"unique,omitempty"`
	Keys      []IndexKey `json:"keys"`
	Include   []string   `json:"include,omitempty"`
	Predicate string     `json:"predicate,omitempty"`
}

// IndexKey is a column, or else an expression and its type.
type IndexKey struct {
	Column     string     `json:"column,omitempty"`
	Expression string     `json:"expression,omitempty"`
	Type       types.Type `json:"type,omitzero"`
	Descending bool       `json:"descending,omitempty"`
	NullsFirst bool       `json:"nulls_first,omitempty"`
}

// Sequence is a row of pg_sequence.
type Sequence struct {
	Type      string `json:"type"`
	Start     int64  `json:"start"`
	Increment int64  `json:"increment"`
	Min       int64  `json:"min"`
	Max       int64  `json:"max"`
	Cycle     bool   `json:"cycle,omitempty"`
}

// User is a row of pg_roles.
type User struct {
	Name             string
	OID              uint32
	Superuser, Login bool
}

// Setting is a row of pg_settings.
type Setting struct {
	Name, Kind, Unit, About string
	Value, Initial, Reset   string
	ReadOnly                bool
}

// Cursor is a row of pg_cursors.
type Cursor struct {
	Name, Statement      string
	Held, Binary, Scroll bool
	Created              time.Time
}

// Activity is a row of pg_stat_activity.
type Activity struct {
	PID                int64
	Application, Query string
	QueryStarted       time.Time
}

// Session is who asks. Its functions are called while a statement is translated, never while it runs.
type Session struct {
	Database string
	User     User
	Users    []User
	// SearchPath is the setting, with "$user" filled in.
	SearchPath []string
	Activity   Activity

	Snapshot func() (*Snapshot, error)
	Settings func() []Setting
	Cursors  func() []Cursor
	// RowCounts has about how many rows each table holds.
	RowCounts func() (map[manifest.Name]int64, error)
	// Zones gives the rows of pg_timezone_names.
	Zones func() ([][]any, error)
	// OnClose runs a function when the statement is over.
	OnClose func(func())
}

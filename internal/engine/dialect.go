package engine

import "github.com/weftdb/weft/pgwire"

// speaksDuckDB reports whether the statement is to have DuckDB's meaning.
func (x *execution) speaksDuckDB() bool { return x.settings.get("weft.dialect") == "duckdb" }

// runAsWritten runs a statement of DuckDB's dialect that has neither a Tree nor a Command.
func (x *execution) runAsWritten() (pgwire.Result, error) { return nil, x.unsupported() }

// describeAsWritten fills in such a statement's parameter types and returns its fields.
func (x *execution) describeAsWritten([]uint32) ([]pgwire.Field, error) { return nil, x.unsupported() }

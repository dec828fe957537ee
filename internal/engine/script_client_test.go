package engine_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weftdb/weft/internal/testenv/must"
	"github.com/weftdb/weft/sql"
)

// request is a block's SQL and how to send it.
type request struct {
	sql                                       string
	params                                    []string
	extended, showTypes, await, seesShortcuts bool
}

// client writes what a connection receives as a script's lines.
type client struct {
	conn  *pgconn.PgConn
	lines []string
	// notices wait for their statement to end, since the protocols differ in when rows come.
	notices []string
}

var progress = regexp.MustCompile(`: \d+%$`)

func (c *client) addNotice(n *pgconn.Notice) {
	if !progress.MatchString(n.Message) {
		c.notices = append(c.notices, n.Severity+": "+n.Message)
	}
}

func (c *client) print(lines ...string) {
	for _, line := range append(c.notices, lines...) {
		c.lines = append(c.lines, strings.ReplaceAll(line, "\n", `\n`))
	}
	c.notices = nil
}

func (c *client) send(t *testing.T, r request) (output string, failed bool) {
	c.lines = nil
	statements, _ := sql.Parse(r.sql)
	var err error
	switch {
	case !r.extended:
		err = c.readAll(c.conn.Exec(t.Context(), r.sql), r)
	case len(statements) > 1:
		batch := &pgconn.Batch{}
		for _, statement := range statements {
			batch.ExecParams(statement.Text, nil, nil, nil, nil)
		}
		err = c.readAll(c.conn.ExecBatch(t.Context(), batch), r)
	default:
		err = c.prepareAndRun(t, r)
	}
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		if len(statements) > 1 {
			refusal.Position = 0
		}
		c.printError(refusal, r.sql)
	} else {
		must.Check(t, err)
	}
	return strings.Join(c.lines, "\n"), err != nil
}

// prepareAndRun also checks that the statement gives the columns that it was described with.
func (c *client) prepareAndRun(t *testing.T, r request) error {
	values, oids := make([][]byte, len(r.params)), make([]uint32, len(r.params))
	for i, param := range r.params {
		name, value, _ := strings.Cut(param, "=")
		if known, typed := pgtype.NewMap().TypeForName(name); typed {
			oids[i], param = known.OID, value
		}
		if param != "NULL" {
			values[i] = []byte(param)
		}
	}
	description, err := c.conn.Prepare(t.Context(), "", r.sql, oids)
	if err != nil {
		return err
	}
	if r.showTypes && len(r.params) > 0 {
		var names []string
		for _, oid := range description.ParamOIDs {
			names = append(names, typeName(oid))
		}
		c.print("PARAMETERS: " + strings.Join(names, ", "))
	}
	result := c.conn.ExecPrepared(t.Context(), "", values, nil, nil)
	described, actual := header(description.Fields, true), header(result.FieldDescriptions(), true)
	if err = c.read(result, r); err == nil && described != actual {
		t.Errorf("%s\nwas described as %s\nbut gave %s", r.sql, described, actual)
	}
	return err
}

func (c *client) readAll(results *pgconn.MultiResultReader, r request) error {
	for results.NextResult() {
		if c.read(results.ResultReader(), r) != nil {
			break
		}
	}
	return results.Close()
}

func (c *client) read(result *pgconn.ResultReader, r request) error {
	lines := []string{header(result.FieldDescriptions(), r.showTypes)}
	if lines[0] == "" {
		lines = nil
	}
	for result.NextRow() {
		var cells []string
		for _, value := range result.Values() {
			switch {
			case value == nil:
				cells = append(cells, "NULL")
			case len(value) == 0:
				cells = append(cells, `""`)
			default:
				cells = append(cells, string(value))
			}
		}
		lines = append(lines, strings.Join(cells, " | "))
	}
	tag, err := result.Close()
	if err != nil {
		return err
	}
	if text := tag.String(); text != "" && text != "SHOW" && text != fmt.Sprint("SELECT ", len(lines)-1) {
		lines = append(lines, text)
	}
	c.print(lines...)
	return nil
}

func header(fields []pgconn.FieldDescription, withTypes bool) string {
	names := make([]string, len(fields))
	for i, field := range fields {
		if names[i] = field.Name; withTypes {
			names[i] += " " + typeName(field.DataTypeOID)
		}
	}
	return strings.Join(names, " | ")
}

func typeName(oid uint32) string {
	if known, ok := pgtype.NewMap().TypeForOID(oid); ok {
		return known.Name
	}
	return fmt.Sprint(oid)
}

// printError shows a position as the word that it points at, which does not move with the length of $DIR.
func (c *client) printError(e *pgconn.PgError, text string) {
	c.print("ERROR " + e.Code + ": " + e.Message)
	if e.Detail != "" {
		c.print("DETAIL: " + e.Detail)
	}
	if e.Hint != "" {
		c.print("HINT: " + e.Hint)
	}
	if characters := []rune(text); e.Position > 0 {
		words := strings.Fields(string(characters[min(int(e.Position)-1, len(characters)):]))
		c.print("AT: " + append(words, "the end")[0])
	}
}

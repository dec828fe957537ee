package engine_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// TestConversations sends each file of testdata/conversations to PostgreSQL and to Weft, a block at
// a time, and compares the replies message by message. Each line is a message, or a # comment:
//
//	Q sql                                  Query
//	P name | sql | oids                    Parse
//	B portal | name | values | formats     Bind, with the formats of the result
//	D S name, D P portal                   Describe
//	E portal | rows                        Execute
//	C S name, C P portal                   Close
//	X sql                                  Parse, Bind, Describe and Execute, with no names
//	S                                      Sync, or s if it falls within a COPY and has no reply
//	d "data", c, f                         CopyData in Go's spelling, CopyDone and CopyFail
func TestConversations(t *testing.T) {
	judge := testenv.Postgres(t)
	for _, path := range must.Checked(filepath.Glob("testdata/conversations/*.txt"))(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			postgres, weft := emptyDatabase(t, judge), must.Checked(startServer(t, configIn(newFolder(t))).connect(t, "&TimeZone=UTC", nil))(t)
			for block := range strings.SplitSeq(string(must.Checked(os.ReadFile(path))(t)), "\n\n") {
				want, got := converse(t, postgres, block), converse(t, weft, block)
				same := 0
				for same < min(len(want), len(got)) && want[same] == got[same] {
					same++
				}
				if same < max(len(want), len(got)) {
					excerpt := func(replies []string) string {
						return strings.Join(replies[max(0, same-3):min(len(replies), same+3)], "\n")
					}
					t.Errorf("%s\n-- Weft, at reply %d\n%s\n-- PostgreSQL\n%s", block, same+1, excerpt(got), excerpt(want))
				}
			}
		})
	}
}

func converse(t *testing.T, conn *pgconn.PgConn, block string) (replies []string) {
	wire, cycles := conn.Frontend(), 0
	for line := range strings.Lines(block) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if kind == "Q" || kind == "S" {
			cycles++
		}
		for _, message := range messagesOf(t, kind, rest) {
			wire.Send(message)
		}
	}
	must.Check(t, wire.Flush())
	for cycles > 0 {
		message := must.Checked(wire.Receive())(t)
		if _, ready := message.(*pgproto3.ReadyForQuery); ready {
			cycles--
		}
		replies = append(replies, describeReply(message))
	}
	return replies
}

func numbersIn[T int16 | uint32](t *testing.T, text string) (numbers []T) {
	for word := range strings.FieldsSeq(text) {
		numbers = append(numbers, T(must.Checked(strconv.Atoi(word))(t)))
	}
	return numbers
}

func messagesOf(t *testing.T, kind, rest string) []pgproto3.FrontendMessage {
	parts := append(strings.Split(rest, "|"), "", "", "")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	object, name, _ := strings.Cut(rest, " ")
	var message pgproto3.FrontendMessage
	switch kind {
	case "#":
		return nil
	case "X":
		return []pgproto3.FrontendMessage{&pgproto3.Parse{Query: rest}, &pgproto3.Bind{}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{}}
	case "Q":
		message = &pgproto3.Query{String: rest}
	case "P":
		message = &pgproto3.Parse{Name: parts[0], Query: parts[1], ParameterOIDs: numbersIn[uint32](t, parts[2])}
	case "B":
		bind := &pgproto3.Bind{DestinationPortal: parts[0], PreparedStatement: parts[1], ResultFormatCodes: numbersIn[int16](t, parts[3])}
		for value := range strings.FieldsSeq(parts[2]) {
			bind.Parameters = append(bind.Parameters, []byte(value))
		}
		message = bind
	case "D":
		message = &pgproto3.Describe{ObjectType: object[0], Name: name}
	case "E":
		message = &pgproto3.Execute{Portal: parts[0], MaxRows: numbersIn[uint32](t, cmp.Or(parts[1], "0"))[0]}
	case "C":
		message = &pgproto3.Close{ObjectType: object[0], Name: name}
	case "S", "s":
		message = &pgproto3.Sync{}
	case "d":
		message = &pgproto3.CopyData{Data: []byte(must.Checked(strconv.Unquote(rest))(t))}
	case "c":
		message = &pgproto3.CopyDone{}
	case "f":
		message = &pgproto3.CopyFail{Message: "no more"}
	default:
		t.Fatalf("there is no message %q", kind)
	}
	return []pgproto3.FrontendMessage{message}
}

// describeReply leaves out what need not match: an error's words, and the table that a column is from.
func describeReply(message pgproto3.BackendMessage) string {
	switch m := message.(type) {
	case *pgproto3.ErrorResponse:
		place, _, _ := strings.Cut(m.Where, ":")
		if !strings.HasPrefix(place, "COPY") {
			place = ""
		}
		return fmt.Sprintln(m.Severity, m.Code, place, m.Routine == "RevalidateCachedQuery")
	case *pgproto3.NoticeResponse:
		return m.Severity + " " + m.Code
	case *pgproto3.RowDescription:
		var columns []string
		for _, f := range m.Fields {
			columns = append(columns, fmt.Sprint(string(f.Name), ":", f.DataTypeOID, f.DataTypeSize, f.Format))
		}
		return fmt.Sprintf("RowDescription %q", columns)
	case *pgproto3.DataRow:
		return fmt.Sprintf("DataRow %q, NULL first at %d", m.Values, slices.IndexFunc(m.Values, func(v []byte) bool { return v == nil }))
	case *pgproto3.CopyData, *pgproto3.CommandComplete, *pgproto3.ReadyForQuery:
		return fmt.Sprintf("%T%q", m, m)
	}
	return fmt.Sprintf("%T%v", message, message)
}

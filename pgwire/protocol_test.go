package pgwire

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

type messages = []pgproto3.FrontendMessage

// rawClient shows a conversation message by message.
type rawClient struct {
	t      *testing.T
	socket net.Conn
	wire   *pgproto3.Frontend
}

func dial(t *testing.T, b *fakeBackend) *rawClient {
	socket, err := net.Dial("tcp", b.address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return &rawClient{t: t, socket: socket, wire: pgproto3.NewFrontend(socket, socket)}
}

func connectRaw(t *testing.T, b *fakeBackend) *rawClient {
	c := dial(t, b)
	c.expect("AuthenticationOk BackendKeyData Z:I", startupAs("weft"))
	return c
}

func startupAs(user string) *pgproto3.StartupMessage {
	return &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": user, "database": "weft"}}
}

// expect sends messages, and reads as many replies as want has words, or up to the first wrong one.
func (c *rawClient) expect(want string, sent ...pgproto3.FrontendMessage) {
	c.t.Helper()
	for _, message := range sent {
		c.wire.Send(message)
	}
	if err := c.wire.Flush(); err != nil {
		c.t.Fatal(err)
	}
	var got []string
	for _, word := range strings.Fields(want) {
		message, _ := c.wire.Receive()
		if got = append(got, abridge(message)); got[len(got)-1] != word {
			c.t.Fatalf("got  %s\nwant %s", strings.Join(got, " "), want)
		}
	}
}

func abridge(message pgproto3.BackendMessage) string {
	switch m := message.(type) {
	case nil:
		return "closed"
	case *pgproto3.DataRow:
		return string(m.Values[0])
	case *pgproto3.CommandComplete:
		return strings.ReplaceAll(string(m.CommandTag), " ", "_")
	case *pgproto3.ErrorResponse:
		return m.Severity + ":" + m.Code
	case *pgproto3.ReadyForQuery:
		return "Z:" + string(m.TxStatus)
	case *pgproto3.ParameterStatus:
		return m.Name + "=" + m.Value
	}
	return strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3."), "Complete")
}

func query(text string) *pgproto3.Query { return &pgproto3.Query{String: text} }

func fetch(portal string, rows uint32) *pgproto3.Execute {
	return &pgproto3.Execute{Portal: portal, MaxRows: rows}
}

// script expands each string into its Parse, Bind and Execute, and "name: text" into a Parse and a Bind to that portal.
func script(steps ...any) messages {
	var all messages
	for _, step := range steps {
		text, ok := step.(string)
		if !ok {
			all = append(all, step.(pgproto3.FrontendMessage))
		} else if portal, rest, named := strings.Cut(text, ": "); named {
			all = append(all, &pgproto3.Parse{Query: rest}, &pgproto3.Bind{DestinationPortal: portal})
		} else {
			all = append(all, &pgproto3.Parse{Query: text}, &pgproto3.Bind{}, fetch("", 0))
		}
	}
	return all
}

var syncMessage = &pgproto3.Sync{}

func TestConversations(t *testing.T) {
	named := &pgproto3.Parse{Name: "s", Query: "rows 1"}
	echo := &pgproto3.Parse{Query: "echo"}
	for _, c := range []struct {
		name string
		sent messages
		// log is what the session ran: ( and ) are the implicit transaction, and ! is Fail.
		replies, log string
	}{
		{"a lone query", script(query("rows 4")), "RowDescription 1 2 3 4 SELECT_4 Z:I", "rows"},
		{"empty queries", script(query(""), query("-- ping"), "", syncMessage),
			"EmptyQueryResponse Z:I EmptyQueryResponse Z:I Parse Bind EmptyQueryResponse Z:I", ""},
		{"several statements are one transaction", script(query("a; b")), "A B Z:I", "( a b )"},
		{"an error stops the rest", script(query("a; fail; b")), "A ERROR:22012 Z:I", "( a fail ! )"},
		{"a syntax error runs nothing", script(query("a; ?")), "ERROR:42601 Z:I", "!"},
		{"an explicit transaction among others", script(query("begin; a; commit; b; c")), "BEGIN A COMMIT B C Z:I", "( begin ) a commit ( b c )"},
		{"a protocol error fails a transaction", script(query("begin"), fetch("p", 0), syncMessage), "BEGIN Z:T ERROR:34000 Z:E", "begin !"},
		{"a late error is not the end", script(query("broken")), "RowDescription 1 2 ERROR:XX000 Z:I", "broken !"},
		{"text must be UTF-8", script(query("a\xff")), "ERROR:22021 Z:I", "!"},
		{"changed parameters are reported", script(query("set TimeZone UTC"), query("set TimeZone UTC")), "SET TimeZone=UTC Z:I SET Z:I", "set set"},

		{"a lone extended statement", script("a", syncMessage), "Parse Bind A Z:I", "a"},
		{"a pipeline is one transaction", script("a", "b", syncMessage), "Parse Bind A Parse Bind B Z:I", "( a b )"},
		{"a pipeline recovers at Sync", script("fail", "a", query("b"), syncMessage, "c", syncMessage),
			"Parse Bind ERROR:22012 Z:I Parse Bind C Z:I", "( fail ! ) c"},
		{"Flush answers without Sync", script("a", &pgproto3.Flush{}), "Parse Bind A", "( a"},
		{"Describe runs nothing", script(named, &pgproto3.Describe{ObjectType: 'S', Name: "s"}, "p: a", &pgproto3.Describe{ObjectType: 'P', Name: "p"}, syncMessage),
			"Parse ParameterDescription RowDescription Parse Bind NoData Z:I", ""},
		{"a name is taken until closed", script(named, named, syncMessage, &pgproto3.Close{ObjectType: 'S', Name: "s"}, named, syncMessage),
			"Parse ERROR:42P05 Z:I Close Parse Z:I", "!"},
		{"deallocation", script(named, query("deallocate s"), &pgproto3.Bind{PreparedStatement: "s"}, syncMessage),
			"Parse DEALLOCATE Z:I ERROR:26000 Z:I", "deallocate !"},
		{"a command runs once", script("a", fetch("", 0), syncMessage), "Parse Bind A ERROR:55000 Z:I", "( a ! )"},
		{"too few parameters", script(echo, &pgproto3.Bind{}, syncMessage), "Parse ERROR:08P01 Z:I", "!"},
		{"a malformed parameter", script(echo, &pgproto3.Bind{ParameterFormatCodes: []int16{1}, Parameters: [][]byte{{1}}}, syncMessage), "Parse ERROR:22P03 Z:I", "!"},
		{"an unknown format", script(named, &pgproto3.Bind{PreparedStatement: "s", ResultFormatCodes: []int16{2}}, syncMessage), "Parse ERROR:22023 Z:I", "!"},
		{"a type that has changed", script("drift BIGINT INTEGER", syncMessage), "Parse Bind ERROR:0A000 Z:I", "drift !"},

		{"row limits", script("p: rows 5", fetch("p", 2), fetch("p", 2), fetch("p", 2), fetch("p", 2), syncMessage),
			"Parse Bind 1 2 PortalSuspended 3 4 PortalSuspended 5 SELECT_1 SELECT_0 Z:I", "( rows )"},
		{"Sync ends a portal outside a transaction", script("p: rows 5", fetch("p", 1), syncMessage, fetch("p", 1), syncMessage),
			"Parse Bind 1 PortalSuspended Z:I ERROR:34000 Z:I", "rows !"},
		{"portals take turns", script(query("begin"), "p: rows 5", fetch("p", 1), "q: rows 2", fetch("q", 1), syncMessage, fetch("p", 2), fetch("q", 0), fetch("p", 0), syncMessage),
			"BEGIN Z:T Parse Bind 1 PortalSuspended Parse Bind 1 PortalSuspended Z:T 2 3 PortalSuspended 2 SELECT_1 4 5 SELECT_2 Z:T", "begin rows rows"},
		{"commit ends a portal", script("begin", "p: rows 5", fetch("p", 1), "commit", fetch("p", 1), syncMessage),
			"Parse Bind BEGIN Parse Bind 1 PortalSuspended Parse Bind COMMIT ERROR:34000 Z:I", "( begin ) rows commit !"},
		{"a failed transaction yields no more rows", script(query("begin"), "p: rows 5", fetch("p", 1), "fail", syncMessage, fetch("p", 1), syncMessage),
			"BEGIN Z:T Parse Bind 1 PortalSuspended Parse Bind ERROR:22012 Z:E ERROR:25P02 Z:E", "begin rows fail ! !"},

		{"COPY takes data in any pieces", script("load", syncMessage, &pgproto3.CopyData{Data: []byte("a")}, &pgproto3.Flush{}, &pgproto3.CopyData{Data: []byte("b")}, &pgproto3.CopyDone{}, syncMessage),
			"Parse Bind CopyInResponse LOADED_ab Z:I", "load"},
		{"a client gives up a COPY", script(query("load"), &pgproto3.CopyFail{}, &pgproto3.CopyDone{}, query("a")), "CopyInResponse ERROR:57014 Z:I A Z:I", "load ! a"},
		{"a query within a COPY", script(query("load"), query("a")), "CopyInResponse FATAL:08P01 closed", "load"},

		{"a session that is lost", script(query("crash")), "FATAL:57P02 closed", "crash"},
		{"an idle session", script(query("set idle 1ms")), "SET idle=1ms Z:I FATAL:57P05 closed", "set"},
		{"an idle transaction", script(query("begin"), query("set idle 1ms")), "BEGIN Z:T SET idle=1ms Z:T FATAL:25P03 closed", "begin set"},
		{"a long message", script(query(strings.Repeat(" ", 100_000))), "FATAL:54000 closed", ""},
		{"a message out of place", script(&pgproto3.PasswordMessage{}), "FATAL:08P01 closed", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := startFake(t, func(s *server) { s.messageBytes = 1000 })
			connectRaw(t, b).expect(c.replies, c.sent...)
			if log := b.takeLog(); log != c.log {
				t.Errorf("the session ran %q, want %q", log, c.log)
			}
		})
	}
}

func TestPortalStreamsAcrossSyncs(t *testing.T) {
	b := startFake(t)
	c := connectRaw(t, b)
	c.expect("Parse Bind BEGIN Parse Bind 1 2 PortalSuspended Z:T", script("begin", "p: rows 1000", fetch("p", 2), syncMessage)...)
	c.expect("3 4 PortalSuspended Z:T", fetch("p", 2), syncMessage)
	c.expect("Close Z:T COMMIT Z:I", &pgproto3.Close{ObjectType: 'P', Name: "p"}, syncMessage, query("commit"))
	if read := b.batchesRead.Load(); read != 2 {
		t.Errorf("%d batches were read for the rows of two", read)
	}
}

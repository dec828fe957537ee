package pgwire

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

const protocolOptionPrefix = "_pq_."

func (c *conn) startup() error {
	_ = c.socket.SetDeadline(time.Now().Add(c.server.limits.startup))
	message, err := c.receiveStartup()
	if err != nil {
		return err
	}
	_ = c.socket.SetDeadline(time.Time{})

	c.negotiate(message)
	client, err := newClient(message.Parameters)
	if err != nil {
		return err
	}
	client.Notify, client.Deallocate = c.notify, c.deallocate
	_, _ = rand.Read(c.secret[:]) // It never fails.
	c.server.register(c)
	client.ProcessID, client.Address = c.id, c.socket.RemoteAddr()
	c.out.send(&pgproto3.AuthenticationOk{})
	session, err := c.server.backend.Connect(c.ctx, client)
	if err != nil {
		return err
	}
	c.session = session

	c.reportParameters()
	c.out.send(&pgproto3.BackendKeyData{ProcessID: c.id, SecretKey: c.secret[:]})
	c.sendReady()
	return nil
}

func (c *conn) receiveStartup() (*pgproto3.StartupMessage, error) {
	for {
		message, err := c.decoder.ReceiveStartupMessage()
		if err != nil {
			return nil, explainReadError(err)
		}
		switch m := message.(type) {
		case *pgproto3.StartupMessage:
			return m, nil
		case *pgproto3.CancelRequest:
			c.server.cancel(m)
			return nil, errDisconnected
		default:
			// Encryption, by TLS or GSSAPI, is declined.
			c.out.write([]byte{'N'})
			c.out.flush()
		}
	}
}

// negotiate tells a client that asks for more than protocol 3.0 what it gets.
func (c *conn) negotiate(message *pgproto3.StartupMessage) {
	var unknown []string
	for name := range message.Parameters {
		if strings.HasPrefix(name, protocolOptionPrefix) {
			unknown = append(unknown, name)
			delete(message.Parameters, name)
		}
	}
	if len(unknown) > 0 || message.ProtocolVersion != pgproto3.ProtocolVersion30 {
		slices.Sort(unknown)
		// Despite the field's name, PostgreSQL sends the whole version in it, and libpq expects that.
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: unknown})
	}
}

func newClient(sent map[string]string) (Client, error) {
	client := Client{User: sent["user"], Database: cmp.Or(sent["database"], sent["user"])}
	if client.User == "" {
		return client, errs.New(errs.InvalidAuthorization, "no user name in the start-up message")
	}
	var err error
	if client.Parameters, err = parseOptions(sent["options"]); err != nil {
		return client, err
	}
	for name, value := range sent {
		if name != "user" && name != "database" && name != "options" {
			client.Parameters[strings.ToLower(name)] = value
		}
	}
	return client, nil
}

// parseOptions reads the "-c name=value" and "--name=value" of PGOPTIONS.
func parseOptions(options string) (map[string]string, error) {
	settings := map[string]string{}
	words := splitOptions(options)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		name, value, ok := strings.Cut(word, "=")
		if !ok || !strings.HasPrefix(name, "-c") && !strings.HasPrefix(name, "--") {
			return nil, errs.New(errs.Syntax, "invalid start-up option %q", words[i]).
				WithHint("Write each option as -c name=value.")
		}
		settings[strings.ToLower(strings.ReplaceAll(name[2:], "-", "_"))] = value
	}
	return settings, nil
}

// splitOptions splits at blanks that no backslash precedes.
func splitOptions(options string) []string {
	var words []string
	var word []rune
	escaped := false
	for _, r := range options + " " {
		switch {
		case escaped:
			word, escaped = append(word, r), false
		case r == '\\':
			escaped = true
		case !unicode.IsSpace(r):
			word = append(word, r)
		case len(word) > 0:
			words, word = append(words, string(word)), nil
		}
	}
	return words
}

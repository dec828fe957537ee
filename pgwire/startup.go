package pgwire

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/weftdb/weft/internal/errs"
)

const (
	protocolOptionPrefix = "_pq_."
	protocolMajor        = 3
	// requestMajor stands where the major version would in a request for encryption or to cancel.
	requestMajor = 1234
)

var errSlowLogin = errs.New(errs.QueryCanceled, "canceling authentication due to timeout")

func (c *conn) startup() error {
	client, err := c.login()
	if err != nil {
		return err
	}
	c.decoder.SetMaxBodyLen(c.server.messageBytes)
	c.in.readAhead(c.hangUp)
	c.out.send(&pgproto3.AuthenticationOk{})

	client.ProcessID, client.Notify, client.Prepared = c.id, c.notify, c.statements
	client.ClosePortal, client.MovePortal, client.CopyIn, client.CopyOut = c.closePortal, c.movePortal, c.copyIn, c.copyOut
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

func (c *conn) login() (client Client, err error) {
	defer time.AfterFunc(c.server.loginTimeout, func() { c.hangUp(errSlowLogin) }).Stop()
	defer context.AfterFunc(c.server.stopping, func() { c.hangUp(errShutdown) })()
	parameters, err := c.receiveStartup()
	if err != nil {
		return client, err
	}
	if client, err = newClient(parameters); err != nil {
		return client, err
	}
	client.Address, client.ServerAddress = c.socket.RemoteAddr(), c.socket.LocalAddr()
	if err := c.authenticate(client); err != nil {
		return client, err
	}
	return client, c.server.admit(c)
}

func (c *conn) receiveStartup() (map[string]string, error) {
	for askedTLS, askedGSS := false, false; ; {
		message, newer, err := c.receivePacket()
		if err != nil {
			return nil, explainReadError(err)
		}
		asked := &askedGSS
		switch m := message.(type) {
		case *pgproto3.StartupMessage:
			c.negotiate(m.Parameters, newer)
			return m.Parameters, nil
		case *pgproto3.CancelRequest:
			c.server.cancel(m)
			return nil, errDisconnected
		case *pgproto3.SSLRequest:
			asked = &askedTLS
		}
		if *asked {
			return nil, errs.New(errs.ProtocolViolation, "encryption was asked for twice")
		}
		if *asked = true; asked == &askedGSS || c.server.Certificate == nil {
			c.out.write([]byte{'N'})
			c.out.flush()
		} else if askedGSS = true; c.startTLS() != nil {
			return nil, errDisconnected
		}
	}
}

// receivePacket reads no further than one packet, so that nothing sent in the clear is taken as sent
// under TLS. A later minor version of the protocol is read as 3.0, and is reported as newer.
func (c *conn) receivePacket() (_ pgproto3.FrontendMessage, newer bool, err error) {
	const headerSize = 8
	packet := make([]byte, headerSize)
	if _, err := io.ReadFull(c.in, packet); err != nil {
		return nil, false, err
	}
	size, major, minor := binary.BigEndian.Uint32(packet), binary.BigEndian.Uint16(packet[4:]), binary.BigEndian.Uint16(packet[6:])
	if size < headerSize || size > maxLoginBytes {
		return nil, false, errs.New(errs.ProtocolViolation, "invalid length of startup packet")
	}
	if major != protocolMajor && major != requestMajor {
		return nil, false, errs.New(errs.FeatureNotSupported, "unsupported frontend protocol %d.%d: server supports 3.0", major, minor)
	}
	if newer = major == protocolMajor && minor > 0; newer {
		clear(packet[6:])
	}
	packet = append(packet, make([]byte, size-headerSize)...)
	if _, err := io.ReadFull(c.in, packet[headerSize:]); err != nil {
		return nil, false, err
	}
	message, err := pgproto3.NewBackend(bytes.NewReader(packet), nil).ReceiveStartupMessage()
	return message, newer, err
}

func (c *conn) startTLS() error {
	c.out.write([]byte{'S'})
	c.out.flush()
	socket := tls.Server(c.socket, &tls.Config{
		Certificates: []tls.Certificate{*c.server.Certificate}, MinVersion: tls.VersionTLS12,
		NextProtos: []string{"postgresql"}, SessionTicketsDisabled: true,
	})
	if err := socket.HandshakeContext(c.ctx); err != nil {
		c.server.Logger.Info("a TLS handshake failed", "address", c.socket.RemoteAddr(), "error", err)
		return err
	}
	c.talkOver(socket)
	return nil
}

// negotiate tells a client that asks for more than protocol 3.0 what it gets.
func (c *conn) negotiate(parameters map[string]string, newer bool) {
	var unknown []string
	for name := range parameters {
		if strings.HasPrefix(name, protocolOptionPrefix) {
			unknown = append(unknown, name)
			delete(parameters, name)
		}
	}
	if len(unknown) > 0 || newer {
		slices.Sort(unknown)
		// Despite the field's name, PostgreSQL sends the whole version in it, and libpq expects that.
		c.out.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: unknown})
	}
}

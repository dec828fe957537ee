package pgwire

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/password"
)

const (
	plainMechanism = "SCRAM-SHA-256"
	boundMechanism = "SCRAM-SHA-256-PLUS"
)

var errMalformedSCRAM = errs.New(errs.ProtocolViolation, "malformed SCRAM message")

func (c *conn) authenticate(client Client) error {
	verifier, required := "", false
	if users, ok := c.server.backend.(Authenticator); ok {
		verifier, required = users.Password(client.User)
	}
	if !required {
		if address, ok := client.Address.(*net.TCPAddr); ok && !address.IP.IsLoopback() {
			return errs.New(errs.InvalidAuthorization, "user %q has no password, and so can connect only from the server's own machine", client.User)
		}
		return nil
	}
	keys, ok := password.ParseVerifier(verifier)
	if !ok {
		keys = password.MadeUpKeys(c.server.saltKey, client.User)
	}
	proved, err := c.challenge(keys, c.channelBinding())
	if err != nil || proved {
		return err
	}
	c.server.Logger.Warn("password authentication failed", "user", client.User, "address", client.Address)
	return errs.New(errs.InvalidPassword, "password authentication failed for user %q", client.User)
}

// channelBinding is empty without TLS, and for a certificate whose signature names no hash.
func (c *conn) channelBinding() (binding scram.ChannelBinding) {
	if encrypted := c.in.socket != c.socket; !encrypted {
		return binding
	}
	if own, err := x509.ParseCertificate(c.server.Certificate.Certificate[0]); err == nil {
		binding, _ = scram.NewTLSServerEndpointBinding(&tls.ConnectionState{PeerCertificates: []*x509.Certificate{own}})
	}
	return binding
}

// challenge runs a SCRAM exchange. The library's errors are not passed on, since they quote the client.
func (c *conn) challenge(keys scram.StoredCredentials, binding scram.ChannelBinding) (proved bool, err error) {
	mechanisms := []string{plainMechanism}
	if binding.IsSupported() {
		mechanisms = []string{boundMechanism, plainMechanism}
	}
	first, err := ask[*pgproto3.SASLInitialResponse](c, pgproto3.AuthTypeSASL, &pgproto3.AuthenticationSASL{AuthMechanisms: mechanisms})
	if err != nil {
		return false, err
	}
	if !slices.Contains(mechanisms, first.AuthMechanism) {
		return false, errs.New(errs.ProtocolViolation, "client selected an invalid SASL authentication mechanism")
	}
	if (first.AuthMechanism == boundMechanism) != bytes.HasPrefix(first.Data, []byte("p=")) {
		return false, errMalformedSCRAM
	}
	verifier, err := scram.SHA256.NewServer(func(string) (scram.StoredCredentials, error) { return keys, nil })
	if err != nil {
		return false, err
	}
	exchange := verifier.NewConversationWithChannelBinding(binding)
	reply, err := exchange.Step(string(first.Data))
	if reply == scram.ErrServerDoesSupportChannelBinding {
		return false, errs.New(errs.InvalidAuthorization, "SCRAM channel binding negotiation error").
			WithDetail("The client was told that the server cannot bind the channel, but it can.")
	}
	if err != nil || exchange.AuthzID() != "" {
		return false, errMalformedSCRAM
	}
	last, err := ask[*pgproto3.SASLResponse](c, pgproto3.AuthTypeSASLContinue, &pgproto3.AuthenticationSASLContinue{Data: []byte(reply)})
	if err != nil {
		return false, err
	}
	if reply, _ = exchange.Step(string(last.Data)); exchange.Valid() {
		c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(reply)})
	}
	return exchange.Valid(), nil
}

func ask[Answer pgproto3.FrontendMessage](c *conn, stage uint32, question pgproto3.BackendMessage) (answer Answer, err error) {
	c.out.send(question)
	c.out.flush()
	if err := c.decoder.SetAuthType(stage); err != nil {
		return answer, err
	}
	message, err := c.receive()
	if _, leaving := message.(*pgproto3.Terminate); leaving {
		return answer, errDisconnected
	}
	answer, ok := message.(Answer)
	if err == nil && !ok {
		err = errs.New(errs.ProtocolViolation, "expected a SASL response")
	}
	return answer, err
}

// Package plugwire is what Weft and its plugins agree on. go-plugin starts a plugin, settles the protocol's version and
// carries its description. Calls go over lanes, whose batches lie in shared memory.
package plugwire

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const (
	// Service is the one thing that a plugin dispenses.
	Service        = "weft.Plugin"
	describeMethod = "Describe"

	// ControlFD is the plugin's end of the socket that brings it lanes. It ends when the host does.
	ControlFD = 3
)

// Handshake has the version of all that is in this package.
var Handshake = plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "WEFT_IS_HOST", MagicCookieValue: "arrow"}

// Description is what a plugin offers.
type Description struct {
	Name      string     `json:"name"`
	Version   string     `json:"version"`
	Functions []Function `json:"functions,omitempty"`
	Kernels   bool       `json:"kernels,omitempty"`
}

// Function is a scalar function. Its method takes a batch of the arguments, and gives a batch of one column.
type Function struct {
	Name   string `json:"name"`
	Method string `json:"method"`
	// Signature is an Arrow stream whose schema has the result and then the parameters.
	Signature []byte `json:"signature"`
}

// SharesMethod reports whether two functions cannot be told apart.
func (f Function) SharesMethod(other Function) bool { return f.Method == other.Method }

// Sign makes a Function's Signature.
func Sign(result arrow.DataType, params []arrow.DataType) ([]byte, error) {
	fields := []arrow.Field{{Type: result}}
	for _, param := range params {
		fields = append(fields, arrow.Field{Type: param})
	}
	var stream bytes.Buffer
	err := ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema(fields, nil))).Close()
	return stream.Bytes(), err
}

// Fields reads the Signature.
func (f Function) Fields() ([]arrow.Field, error) {
	reader, err := ipc.NewReader(bytes.NewReader(f.Signature))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	return reader.Schema().Fields(), nil
}

// Handler is a plugin's method. The batches that it gets are valid until its own, which it gives away, have been sent.
type Handler func(ctx context.Context, batches []arrow.RecordBatch) ([]arrow.RecordBatch, error)

// Ends is what go-plugin knows of both ends. The host's has no Description.
type Ends struct {
	plugin.NetRPCUnsupportedPlugin
	Description Description
}

// GRPCServer is the plugin's end.
func (e *Ends) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	describe := func(any, context.Context, func(any) error, grpc.UnaryServerInterceptor) (any, error) {
		encoded, err := json.Marshal(e.Description)
		return wrapperspb.Bytes(encoded), err
	}
	s.RegisterService(&grpc.ServiceDesc{ServiceName: Service, Methods: []grpc.MethodDesc{{MethodName: describeMethod, Handler: describe}}}, nil)
	return nil
}

// GRPCClient gives the host a Link.
func (e *Ends) GRPCClient(alive context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return Link{conn: conn, Exited: alive.Done()}, nil
}

// Link is the host's end.
type Link struct {
	conn *grpc.ClientConn
	// Exited is closed once the process has been reaped.
	Exited <-chan struct{}
}

// Describe asks the plugin what it offers.
func (l Link) Describe(ctx context.Context) (d Description, err error) {
	var encoded wrapperspb.BytesValue
	if err := l.conn.Invoke(ctx, "/"+Service+"/"+describeMethod, &emptypb.Empty{}, &encoded); err != nil {
		return d, err
	}
	err = json.Unmarshal(encoded.GetValue(), &d)
	return d, err
}

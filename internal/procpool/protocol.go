package procpool

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

// The service has two methods of one shape, Open and Run. The request is a BytesValue. Each reply
// is an Any: a DoubleValue for progress, and last a BytesValue with the result or a StringValue
// with an errs.Error as JSON. So an error from gRPC itself always means that the process is lost.
// Any of them may follow a trafficType, with the child's latest files.Traffic as JSON.
const (
	serviceName = "weft.Executor"
	openMethod  = "Open"
	runMethod   = "Run"
	pluginName  = "executor"
	trafficType = "weft/traffic"

	// lifelineFD is the child's end of a pipe that nothing is written to. It ends when the parent does.
	lifelineFD = 3
	// lockFD is Config.Lock, or else the lifeline again.
	lockFD = 4
)

var handshake = plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "WEFT_LOCAL_EXECUTOR", MagicCookieValue: "tasks"}

// executorPlugin is what go-plugin knows of both ends. The parent's has no server.
type executorPlugin struct {
	plugin.NetRPCUnsupportedPlugin
	server *server
}

func (p *executorPlugin) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	s.RegisterService(&grpc.ServiceDesc{
		ServiceName: serviceName,
		Streams: []grpc.StreamDesc{
			{StreamName: openMethod, Handler: serveCalls(p.server.open), ServerStreams: true},
			{StreamName: runMethod, Handler: serveCalls(p.server.run), ServerStreams: true},
		},
	}, nil)
	return nil
}

func (p *executorPlugin) GRPCClient(alive context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return link{conn: conn, exited: alive.Done()}, nil
}

// link is the parent's end of the connection.
type link struct {
	conn *grpc.ClientConn
	// exited is closed once the process has been reaped.
	exited <-chan struct{}
}

// reply is how a call ended in the child.
type reply struct {
	result  []byte
	failure *errs.Error
}

func (l link) call(ctx context.Context, method string, request []byte, progress func(float64)) (reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := l.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, "/"+serviceName+"/"+method)
	if err != nil {
		return reply{}, err
	}
	if err := stream.SendMsg(wrapperspb.Bytes(request)); err != nil {
		return reply{}, err
	}
	for {
		var packed anypb.Any
		if err := stream.RecvMsg(&packed); err != nil {
			return reply{}, err
		}
		if packed.GetTypeUrl() == trafficType {
			var traffic files.Traffic
			if err := json.Unmarshal(packed.GetValue(), &traffic); err != nil {
				return reply{}, err
			}
			files.Total.Add(traffic)
			continue
		}
		message, err := packed.UnmarshalNew()
		if err != nil {
			return reply{}, err
		}
		switch message := message.(type) {
		case *wrapperspb.DoubleValue:
			if progress != nil {
				progress(message.GetValue())
			}
		case *wrapperspb.BytesValue:
			return reply{result: message.GetValue()}, nil
		case *wrapperspb.StringValue:
			failure := &errs.Error{}
			return reply{failure: failure}, json.Unmarshal([]byte(message.GetValue()), failure)
		default:
			return reply{}, fmt.Errorf("the executor sent a %T", message)
		}
	}
}

package plugwire

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"syscall"

	"github.com/apache/arrow-go/v18/arrow"
)

// laneFiles are a lane's socket, its region for calls and its region for replies.
const laneFiles = 3

// Lane carries one call at a time. Its socket has a Message for each call and reply, and each direction has a region.
// A host that ends its side of the socket has cancelled the call.
type Lane struct {
	*net.UnixConn
	messages *json.Decoder
	in, out  region
}

// Message is a call or a reply.
type Message struct {
	Method  string `json:"method,omitempty"`
	Batches []span `json:"batches,omitempty"`
	// Error is the text of a method's error or panic.
	Error string `json:"error,omitempty"`
}

// SocketPair returns a connection, and its other end to give to another process.
func SocketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(fds[1]), "socket")
	ours, err := Socket(fds[0])
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}

// Socket takes over a descriptor.
func Socket(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	socket, local := conn.(*net.UnixConn)
	if !local {
		return nil, errors.Join(syscall.ENOTSOCK, conn.Close())
	}
	return socket, nil
}

// OpenLane makes a lane, and sends its other end to the plugin.
func OpenLane(control *net.UnixConn) (*Lane, error) {
	conn, theirs, err := SocketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	l := &Lane{UnixConn: conn, messages: json.NewDecoder(conn)}
	if l.out.file, err = sharedFile(); err == nil {
		l.in.file, err = sharedFile()
	}
	if err == nil {
		_, _, err = control.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(theirs.Fd()), int(l.out.file.Fd()), int(l.in.file.Fd())), nil)
	}
	if err != nil {
		l.Free()
		return nil, err
	}
	return l, nil
}

// AcceptLane waits for the host's next lane.
func AcceptLane(control *net.UnixConn) (*Lane, error) {
	rights := make([]byte, syscall.CmsgSpace(4*laneFiles))
	_, size, _, _, err := control.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) != 1 {
		return nil, errors.Join(err, syscall.EBADMSG)
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != laneFiles {
		return nil, errors.Join(err, syscall.EBADMSG)
	}
	conn, err := Socket(fds[0])
	if err != nil {
		return nil, err
	}
	l := &Lane{UnixConn: conn, messages: json.NewDecoder(conn)}
	l.in.file, l.out.file = os.NewFile(uintptr(fds[1]), "shared memory"), os.NewFile(uintptr(fds[2]), "shared memory")
	return l, nil
}

// Put copies batches to shared memory, in place of the last ones, and returns the message that stands for them.
func (l *Lane) Put(method string, batches []arrow.RecordBatch) (Message, error) {
	spans, err := l.out.put(batches)
	return Message{Method: method, Batches: spans}, err
}

// Send tells the other end.
func (l *Lane) Send(m Message) error { return json.NewEncoder(l.UnixConn).Encode(m) }

// Receive waits for the other end. After an error, even a deadline's, it gives no more.
func (l *Lane) Receive() (m Message, err error) {
	err = l.messages.Decode(&m)
	return m, err
}

// Get views a message's batches, which are valid until the next Send or Free.
func (l *Lane) Get(m Message) ([]arrow.RecordBatch, error) { return l.in.get(m.Batches) }

// Free closes the socket and gives up the memory.
func (l *Lane) Free() {
	_ = l.Close()
	l.in.close()
	l.out.close()
}

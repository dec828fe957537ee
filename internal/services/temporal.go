package services

import (
	"context"
	"crypto/rand"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// Temporal is a development server.
type Temporal struct {
	*Process
	// Address is its HOST:PORT.
	Address string
	// Namespace is random, so no other server has it.
	Namespace string

	arguments []string
	dir       string
	removeDir func()
}

// StartTemporal runs the program temporal, and waits until it answers. A durable one keeps its workflows through a Restart.
func StartTemporal(ctx context.Context, program string, durable bool) (*Temporal, error) {
	ports, err := FreePorts(3)
	if err != nil {
		return nil, err
	}
	t := &Temporal{Address: Address(ports[0]), Namespace: "weft-" + strings.ToLower(rand.Text()[:8])}
	if t.dir, t.removeDir, err = tempDir(); err != nil {
		return nil, err
	}
	t.arguments = []string{
		program, "server", "start-dev", "--headless", "--ip", loopback, "--namespace", t.Namespace,
		"--port", strconv.Itoa(ports[0]), "--http-port", strconv.Itoa(ports[1]), "--metrics-port", strconv.Itoa(ports[2]),
	}
	if durable {
		t.arguments = append(t.arguments, "--db-filename", filepath.Join(t.dir, "temporal.db"))
	}
	if err := t.Restart(ctx); err != nil {
		t.Stop()
		return nil, err
	}
	return t, nil
}

// Kill ends the server at once, and keeps its data.
func (t *Temporal) Kill() {
	if t.Process != nil {
		t.Process.Stop()
	}
}

// Restart kills the server if it runs, and starts it at the same address.
func (t *Temporal) Restart(ctx context.Context) (err error) {
	t.Kill()
	command := exec.Command(t.arguments[0], t.arguments[1:]...)
	command.Env = []string{"HOME=" + t.dir, "TMPDIR=" + t.dir, "TEMPORAL_VERSION_CHECK_DISABLED=1"}
	if t.Process, err = Start(command, t.dir); err != nil {
		return err
	}
	return t.Await(ctx, t.ready)
}

// ready asks for what takes all of Temporal's services.
func (t *Temporal) ready(ctx context.Context) error {
	conn, err := grpc.NewClient(t.Address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = workflowservice.NewWorkflowServiceClient(conn).ListWorkers(ctx, &workflowservice.ListWorkersRequest{Namespace: t.Namespace})
	return err
}

// Environment returns the variables that aim weft at the server.
func (t *Temporal) Environment() []string {
	return []string{"WEFT_TEMPORAL=" + t.Address, "WEFT_TEMPORAL_NAMESPACE=" + t.Namespace}
}

// Stop ends the server and removes its data.
func (t *Temporal) Stop() {
	t.Kill()
	t.removeDir()
}

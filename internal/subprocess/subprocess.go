// Package subprocess starts and ends a child that speaks go-plugin's gRPC, as executors and plugins do.
package subprocess

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
)

// maxSocketParent leaves room for a socket's name in the 104 bytes that macOS allows.
const maxSocketParent = 64

// Process is one run of a program. Release must follow Start, even one that failed.
type Process struct {
	Cmd       *exec.Cmd
	client    *plugin.Client
	socketDir string
}

// Start runs Cmd with no more of an environment than it names, and returns what the program dispenses under a name.
func (p *Process) Start(config plugin.ClientConfig, name string) (dispensed any, err error) {
	// A private folder keeps other users off the socket, whatever the umask.
	parent := os.TempDir()
	if len(parent) > maxSocketParent {
		parent = "/tmp"
	}
	if p.socketDir, err = os.MkdirTemp(parent, "weft-"); err != nil {
		return nil, err
	}
	p.Cmd.Env = append(p.Cmd.Env, plugin.EnvUnixSocketDir+"="+p.socketDir)
	// In a group of its own, it does not get the terminal's Ctrl-C, and can be killed with all that it started.
	p.Cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	config.Cmd, config.SkipHostEnv = p.Cmd, true
	config.AllowedProtocols, config.Logger = []plugin.Protocol{plugin.ProtocolGRPC}, hclog.NewNullLogger()
	p.client = plugin.NewClient(&config)
	protocol, err := p.client.Client()
	if err != nil {
		return nil, err
	}
	return protocol.Dispense(name)
}

// Running reports whether the process was started and has not been reaped.
func (p *Process) Running() bool { return p.Cmd.Process != nil && !p.client.Exited() }

// Release ends the process if it still runs, and removes its socket.
func (p *Process) Release() {
	if p.client != nil {
		p.client.Kill()
	}
	_ = os.RemoveAll(p.socketDir)
}

// Serve is the child's side. It never returns.
func Serve(config plugin.ServeConfig) {
	config.Logger = hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: os.Stderr})
	plugin.Serve(&config)
	os.Exit(0)
}

// ExitOrphaned ends a child whose parent has gone, and may have had no time to tidy up.
func ExitOrphaned() {
	_ = os.RemoveAll(os.Getenv(plugin.EnvUnixSocketDir))
	os.Exit(1)
}

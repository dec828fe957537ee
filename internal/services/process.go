// Package services runs the real servers that tests and the benchmark need, on loopback.
package services

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const startTimeout = 10 * time.Minute

// inOwnGroup lets a test pause a process. In the test's own group, that would bring SIGHUP on them all once their shell had gone.
func inOwnGroup(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Process is a server that ends when this process does, at the latest.
type Process struct {
	command *exec.Cmd
	logPath string
	exited  chan struct{}
}

// Start runs a command in a folder, where its output goes to a file.
func Start(command *exec.Cmd, dir string) (*Process, error) {
	log, err := os.CreateTemp(dir, filepath.Base(command.Path)+"-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Dir, command.Stdout, command.Stderr = dir, log, log
	inOwnGroup(command)
	if err := command.Start(); err != nil {
		return nil, err
	}
	j, err := startJanitor(`read -r _ || kill -9 "$1"`, strconv.Itoa(command.Process.Pid))
	if err != nil {
		return nil, errors.Join(err, command.Process.Kill(), command.Wait())
	}
	p := &Process{command: command, logPath: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = command.Wait()
		j.dismiss()
		close(p.exited)
	}()
	return p, nil
}

// PID is the id of the process.
func (p *Process) PID() int { return p.command.Process.Pid }

// Log returns its output so far.
func (p *Process) Log() string {
	data, _ := os.ReadFile(p.logPath)
	return string(data)
}

// Await calls ready until that succeeds. It fails, with the end of the log, if the process exits or takes too long.
func (p *Process) Await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-p.exited:
			// What is awaited may have been its last act.
			if err = ready(ctx); err == nil {
				return nil
			}
		case <-ctx.Done():
		}
		log := p.Log()
		return fmt.Errorf("%s did not start: %w\n%s", p.command.Path, err, log[max(0, len(log)-2000):])
	}
}

// Stop kills the process and waits for it.
func (p *Process) Stop() {
	_ = p.command.Process.Kill()
	p.Wait()
}

// Wait returns once the process has ended.
func (p *Process) Wait() { <-p.exited }

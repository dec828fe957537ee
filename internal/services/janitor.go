package services

import (
	"errors"
	"io"
	"os"
	"os/exec"
)

// janitor is a shell that runs a script once its input closes, which this process's death also brings about.
type janitor struct {
	shell *exec.Cmd
	input io.WriteCloser
}

func startJanitor(script string, arguments ...string) (*janitor, error) {
	shell := exec.Command("sh", append([]string{"-c", `trap "" INT TERM HUP; ` + script, "sh"}, arguments...)...)
	inOwnGroup(shell)
	input, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &janitor{shell: shell, input: input}, shell.Start()
}

// dismiss sends a line, by which the script knows that this process lives.
func (j *janitor) dismiss() {
	_, _ = io.WriteString(j.input, "\n")
	_ = j.shell.Wait()
}

// tempDir makes a folder that is removed by remove, or soon after this process ends.
func tempDir() (dir string, remove func(), err error) {
	if dir, err = os.MkdirTemp("", "weft-service-"); err != nil {
		return "", nil, err
	}
	if remove, err = removeLater(dir); err != nil {
		return "", nil, errors.Join(err, os.Remove(dir))
	}
	return dir, remove, nil
}

func removeLater(paths ...string) (remove func(), err error) {
	j, err := startJanitor(`read -r _ || sleep 1; rm -rf "$@"`, paths...)
	if err != nil {
		return nil, err
	}
	return j.dismiss, nil
}

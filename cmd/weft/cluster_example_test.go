package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"github.com/weftdb/weft/internal/services"
	"github.com/weftdb/weft/internal/testenv"
	"github.com/weftdb/weft/internal/testenv/must"
)

// freeRun returns the first of so many free ports in a row.
func freeRun(t *testing.T, count int) int {
	for {
		ports, err := services.FreePorts(1)
		must.Check(t, err)
		free := 0
		for ; free < count; free++ {
			listener, err := net.Listen("tcp", services.Address(ports[0]+free))
			if err != nil {
				break
			}
			must.Check(t, listener.Close())
		}
		if free == count {
			return ports[0]
		}
	}
}

func TestClusterExample(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"weed", "temporal", "psql"} {
		testenv.Program(t, program)
	}
	bin := t.TempDir()
	self, err := os.Executable()
	must.Check(t, err)
	must.Check(t, os.Symlink(self, filepath.Join(bin, "weft")))
	cmd := command(t, bin, filepath.Join(testenv.Root(t), "examples", "cluster", "run.sh"), "--stay")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Env = append(cmd.Env, asWeft+"=1", "PATH="+bin+":"+os.Getenv("PATH"), fmt.Sprint("FIRST_PORT=", freeRun(t, 12)))
	output := succeed(t, cmd)
	for _, pattern := range []string{
		`1 \| rides +\| succeeded`, `started_at/station \| +\d+ \| +500000`, `station/started_at \| +\d+ \| +500000`, `500000 \| 10250000`,
		`executor-1 ran [1-9]`, `executor-2 ran [1-9]`,
	} {
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("%s is missing from:\n%s", pattern, output)
		}
	}
	started := regexp.MustCompile(`as process (\d+)`).FindAllStringSubmatch(output, -1)
	equal(t, len(started), 5)
	contains(t, output, "kill -KILL "+started[2][1]+"\n", "started executor-1 "+started[2][0])
	for _, match := range started {
		if pid, _ := strconv.Atoi(match[1]); syscall.Kill(pid, 0) == nil {
			t.Errorf("process %d still runs", pid)
		}
	}
}

package datadir

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/files"
)

const (
	lockFormat = 1
	// A process that was killed keeps its locks until the system has taken back its memory.
	holderPatience, orphanPatience = time.Second, 30 * time.Second
)

// folderLock keeps a data folder to one process. The system drops it when the process ends, however it ends.
type folderLock struct {
	own *os.File
	// executors is held by the local executors too, so that one which outlives its server has ended before the next server looks at anything.
	executors *os.File
}

// lockHolder is what the lock's file says, as JSON.
type lockHolder struct {
	Format int `json:"format"`
	PID    int `json:"pid"`
	// Address is set once the holder listens.
	Address string `json:"address,omitempty"`
}

func lockFolder(dir string) (l folderLock, err error) {
	if err = files.MakeFolder(dir); err != nil {
		return l, unusableFolder(dir, err)
	}
	if l.own, err = lockFile(dir, "lock", holderPatience); errors.Is(err, syscall.EWOULDBLOCK) {
		return l, folderInUse(dir)
	} else if err != nil {
		return l, err
	}
	l.describe("")
	if l.executors, err = lockFile(dir, "executors.lock", orphanPatience); errors.Is(err, syscall.EWOULDBLOCK) {
		return l, errs.New(errs.ObjectInUse, "the data folder %q is still in use by an executor whose server has ended", dir).
			WithHint("End the process that has %q open.", filepath.Join(dir, "executors.lock"))
	}
	return l, err
}

func unusableFolder(dir string, err error) error {
	return errs.New(errs.From(err).Code, "cannot use the data folder %q: %w", dir, err).WithHint("Give --data a folder that Weft can write to.")
}

func lockFile(dir, name string, patience time.Duration) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return nil, unusableFolder(dir, err)
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || time.Now().After(deadline) {
			_ = file.Close()
			return nil, errs.New(errs.IOError, "cannot lock the data folder %q: %w", dir, err).WithHint("Keep --data on a local disk.")
		}
	}
}

func folderInUse(dir string) error {
	var holder lockHolder
	if data, err := os.ReadFile(filepath.Join(dir, "lock")); err == nil {
		_ = json.Unmarshal(data, &holder)
	}
	refusal := errs.New(errs.ObjectInUse, "the data folder %q is in use by another Weft process", dir)
	if holder.PID > 0 {
		refusal = refusal.WithDetail("Its process id is %d.", holder.PID)
	}
	host, port, err := net.SplitHostPort(holder.Address)
	if err != nil {
		return refusal.WithHint("If that is a server, connect to it with psql. Otherwise wait for it to end, or choose another --data.")
	}
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return refusal.WithHint("It is a server, so connect to it: psql -h %s -p %s -U weft weft", host, port)
}

// describe serves only another process's hint, so a full disk may fail it.
func (l *folderLock) describe(address string) {
	data, _ := json.Marshal(lockHolder{Format: lockFormat, PID: os.Getpid(), Address: address})
	n, _ := io.NewOffsetWriter(l.own, 0).Write(data)
	_ = l.own.Truncate(int64(n))
}

func (l *folderLock) release() (err error) {
	for _, file := range []*os.File{l.executors, l.own} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	*l = folderLock{}
	return err
}

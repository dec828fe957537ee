package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/job"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/store"
)

// The folders that have something for each job.
const (
	DataFolder     = "data"
	DecisionFolder = "decisions"
)

// Job is the making of one version. Its keys spell it out, so that even the files of a job which died
// before any commit say whose they are.
type Job struct {
	ID      string
	Tag     Tag
	Version int64
	Commit  string
}

// JobOf returns the job that makes a version.
func JobOf(m *manifest.Manifest) Job { return Job{m.ID, TagOf(m.Name), m.Version, m.Commit} }

// JobFolder is where the job that makes a version keeps its files.
func JobFolder(m *manifest.Manifest) string { return JobOf(m).Folder() }

// ScratchFolder holds what that job needs only while it runs.
func ScratchFolder(m *manifest.Manifest) string { return JobOf(m).ScratchFolder() }

// Folder is the job's JobFolder.
func (j Job) Folder() string {
	return fmt.Sprintf("%s/%s/%d-%s-%s", DataFolder, j.ID, j.Version, j.Tag, j.Commit)
}

// ScratchFolder is the job's ScratchFolder.
func (j Job) ScratchFolder() string { return j.Folder() + "/scratch" }

// DecisionKey is that of the job's Decision.
func (j Job) DecisionKey() string {
	return fmt.Sprintf("%s/%s-%d-%s-%s.json", DecisionFolder, j.ID, j.Version, j.Tag, j.Commit)
}

var jobKey = regexp.MustCompile(`^[a-z]+/([a-z2-7]{16})[/-]([1-9]\d{0,17})-([0-9a-f]{16})-([a-z0-9]{16,})`)

// JobAt returns the job whose folder, file or decision a key is. Any other key is not Weft's to remove.
func JobAt(key string) (Job, bool) {
	parts := jobKey.FindStringSubmatch(key)
	if parts == nil {
		return Job{}, false
	}
	j := Job{ID: parts[1], Tag: Tag(parts[3]), Commit: parts[4]}
	j.Version, _ = strconv.ParseInt(parts[2], 10, 64)
	return j, key == j.DecisionKey() || strings.HasPrefix(key+"/", j.Folder()+"/")
}

// IsJobFolder reports whether a path or URL is that of a job's folder, in any store.
func IsJobFolder(location string) bool {
	at := strings.LastIndex(location, "/"+DataFolder+"/")
	j, ok := JobAt(location[at+1:])
	return ok && location[at+1:] == j.Folder()
}

// SignAs has the commits that are drafted here end in a mark of a server's id. It must precede any other use.
func (c *Catalog) SignAs(server string) {
	hash := sha256.Sum256([]byte(server))
	c.signature = fmt.Sprintf("%x", hash[:5])
}

// Signed reports whether this server drafted a job's version, in this run or an earlier one.
func (c *Catalog) Signed(j Job) bool { return c.signature != "" && j.Commit[idLength:] == c.signature }

// Decision settles, by create-if-absent, whether a job commits or is abandoned. Without it, a paused attempt could commit a
// version whose files had been removed. It outlasts the job for the same reason.
type Decision struct {
	// Commit is the job's last stage, or nil if the job is abandoned.
	Commit *job.Stage `json:"commit,omitempty"`
	// Kept names the attempts whose files are the version's.
	Kept []string `json:"kept,omitempty"`
}

// ReadDecision fails with fs.ErrNotExist if the job is undecided.
func ReadDecision(ctx context.Context, s store.Store, j Job) (d Decision, err error) {
	err = readSealed(ctx, s, "the job's decision", j.DecisionKey(), &d)
	return d, err
}

// Decide returns the decision that stands, which may be an earlier one.
func Decide(ctx context.Context, s store.Store, j Job, d Decision) (Decision, error) {
	body, err := json.Marshal(d)
	if err == nil {
		err = s.PutIfAbsent(ctx, j.DecisionKey(), seal(body))
	}
	if errors.Is(err, fs.ErrExist) {
		return ReadDecision(ctx, s, j)
	}
	return d, err
}

// decideOwnFiles does for a version that is committed with no job what a job does for its own.
func decideOwnFiles(ctx context.Context, s store.Store, m *manifest.Manifest) error {
	folder, wroteFiles := s.Locate(JobFolder(m))+"/", false
	for i := 0; i < len(m.Segments) && m.Source.Owned(); i++ {
		for _, file := range m.Segments[i].Files {
			wroteFiles = wroteFiles || strings.HasPrefix(file.Path, folder)
		}
	}
	if !wroteFiles {
		return nil
	}
	target := job.Target{Name: m.Name, Version: m.Version, ID: m.ID, Commit: m.Commit}
	d, err := Decide(ctx, s, JobOf(m), Decision{Commit: &job.Stage{Target: target}})
	if err == nil && d.Commit == nil {
		return errs.New(errs.SerializationFailure, "VACUUM DATASET took the statement for dead, and has removed its files").
			WithHint("Run the statement again.")
	}
	return err
}

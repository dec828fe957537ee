package job

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/weftdb/weft/internal/sealed"
	"github.com/weftdb/weft/internal/store"
)

// Decision settles, by create-if-absent, whether a job commits or is abandoned. Without it, a paused attempt could commit a
// version whose files had been removed. It outlasts the job for the same reason.
type Decision struct {
	// Commit is the job's last stage, or nil if the job is abandoned.
	Commit *Stage `json:"commit,omitempty"`
	// Kept names the attempts whose files are the version's.
	Kept []string `json:"kept,omitempty"`
}

// ReadDecision fails with fs.ErrNotExist if the job is undecided.
func ReadDecision(ctx context.Context, s store.Store, j Identity) (d Decision, err error) {
	err = sealed.Read(ctx, s, "the job's decision", j.DecisionKey(), &d)
	return d, err
}

// Decide returns the decision that stands, which may be an earlier one.
func Decide(ctx context.Context, s store.Store, j Identity, d Decision) (Decision, error) {
	body, err := json.Marshal(d)
	if err == nil {
		err = s.PutIfAbsent(ctx, j.DecisionKey(), sealed.Wrap(body))
	}
	if errors.Is(err, fs.ErrExist) {
		return ReadDecision(ctx, s, j)
	}
	return d, err
}

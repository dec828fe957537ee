package job

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/manifest"
)

// The folders that have something for each job.
const (
	DataFolder     = "data"
	DecisionFolder = "decisions"
)

// Tag stands for a name in the keys of its jobs. It is the end of the name's digest.
type Tag string

const tagDigits = 16

// TagOf returns a name's Tag.
func TagOf(name manifest.Name) Tag { return TagAtEnd(name.Digest()) }

// TagAtEnd returns the Tag of a name, given a key that ends in its digest.
func TagAtEnd(key string) Tag { return Tag(key[max(0, len(key)-tagDigits):]) }

// Identity tells a job from any other. Its keys spell it out, so that even the files of a job which died
// before any commit say whose they are.
type Identity struct {
	ID      string
	Tag     Tag
	Version int64
	Commit  string
}

// Of returns the job that makes a version.
func Of(m *manifest.Manifest) Identity { return Identity{m.ID, TagOf(m.Name), m.Version, m.Commit} }

// Folder is where the job that makes a version keeps its files.
func Folder(m *manifest.Manifest) string { return Of(m).Folder() }

// ScratchFolder holds what that job needs only while it runs.
func ScratchFolder(m *manifest.Manifest) string { return Of(m).ScratchFolder() }

// Folder holds the files that the job writes.
func (j Identity) Folder() string {
	return fmt.Sprintf("%s/%s/%d-%s-%s", DataFolder, j.ID, j.Version, j.Tag, j.Commit)
}

// ScratchFolder holds those that it needs only while it runs.
func (j Identity) ScratchFolder() string { return j.Folder() + "/scratch" }

// DecisionKey is that of the job's Decision.
func (j Identity) DecisionKey() string {
	return fmt.Sprintf("%s/%s-%d-%s-%s.json", DecisionFolder, j.ID, j.Version, j.Tag, j.Commit)
}

var keySyntax = regexp.MustCompile(`^[a-z]+/([a-z2-7]{16})[/-]([1-9]\d{0,17})-([0-9a-f]{16})-([a-z0-9]{16,})`)

// At returns the job whose folder, file or decision a key is. Any other key is not Weft's to remove.
func At(key string) (Identity, bool) {
	parts := keySyntax.FindStringSubmatch(key)
	if parts == nil {
		return Identity{}, false
	}
	j := Identity{ID: parts[1], Tag: Tag(parts[3]), Commit: parts[4]}
	j.Version, _ = strconv.ParseInt(parts[2], 10, 64)
	return j, key == j.DecisionKey() || strings.HasPrefix(key+"/", j.Folder()+"/")
}

// IsFolder reports whether a path or URL is that of a job's folder, in any store.
func IsFolder(location string) bool {
	at := strings.LastIndex(location, "/"+DataFolder+"/")
	j, ok := At(location[at+1:])
	return ok && location[at+1:] == j.Folder()
}

// Package manifest is the stored description of one version of a dataset.
package manifest

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/types"
)

// Format is the version of the manifest and of every file that it names.
const Format = 1

// Name is a dataset's schema and name.
type Name struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
}

func (n Name) String() string { return n.Schema + "." + n.Name }

// Digest has 32 hexadecimal digits, which tell names apart and are safe in any key.
func (n Name) Digest() string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%d:%s%s", len(n.Schema), n.Schema, n.Name))
	return fmt.Sprintf("%x", hash[:16])
}

// IDLength is that of a NewID.
const IDLength = 16

// NewID is for a dataset, a commit or an index. It has 80 random bits, in one letter case.
func NewID() string { return strings.ToLower(rand.Text()[:IDLength]) }

// Manifest is one immutable version of a dataset.
type Manifest struct {
	Format int `json:"format"`
	// ID stays the same until the dataset is dropped; its files are stored under it.
	ID   string `json:"id"`
	Name Name   `json:"name"`
	// Version counts the commits made under this name, from 1, drops included.
	Version int64 `json:"version"`
	// Commit is unique to the statement that made this version, so a retry knows its own work.
	Commit    string    `json:"commit"`
	UpdatedAt time.Time `json:"updated_at"`
	// Dropped marks a tombstone, which has none of the fields below.
	Dropped bool `json:"dropped,omitempty"`
	// Renames is the version under another name that this one takes the place of, if it was made by a rename.
	Renames Place `json:"renames,omitzero"`

	Source  Source         `json:"source,omitzero"`
	Columns []types.Column `json:"columns,omitempty"`
	// Structure is nil until STRUCTURE has run.
	Structure *Structure `json:"structure,omitempty"`
	// Indexes are built for every segment.
	Indexes  []Index   `json:"indexes,omitempty"`
	Segments []Segment `json:"segments,omitempty"`
}

// Place is where a version lies in the catalog.
type Place struct {
	Name    Name  `json:"name"`
	Version int64 `json:"version"`
}

// Rows counts the dataset's rows.
func (m *Manifest) Rows() (rows int64) {
	for _, s := range m.Segments {
		rows += s.Rows()
	}
	return rows
}

// SourceBytes adds up the source files.
func (m *Manifest) SourceBytes() (bytes int64) {
	for _, s := range m.Segments {
		bytes += s.SourceBytes()
	}
	return bytes
}

// StoredBytes adds up the layouts, summaries, slices, Bloom filters and indexes.
func (m *Manifest) StoredBytes() (bytes int64) {
	for _, s := range m.Segments {
		bytes += s.Summary.Size + s.Slices.Size
		for _, l := range s.Layouts {
			bytes += l.Bytes + l.SummaryBytes + l.BloomBytes + l.SliceBytes
		}
		for _, index := range s.Indexes {
			bytes += index.Bytes
		}
	}
	return bytes
}

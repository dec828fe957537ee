package engine

import (
	"cmp"
	"strings"

	"github.com/weftdb/weft/internal/manifest"
)

// datasetChange is something that a transaction did to a dataset, which no rollback takes back.
type datasetChange struct {
	verb string
	// former is set by a rename.
	name, former manifest.Name
	// index is set if the change was to one of the dataset's indexes.
	index string
}

func (x *execution) noticeAtOnce(verb string) {
	if x.txn.explicit {
		x.notice(verb + " takes effect at once: a rollback will not undo it")
	}
}

// checkNotReplaying precedes a change to a dataset by a statement that is also for tables. One that is
// being run again changed no dataset the first time, and must not now.
func (x *execution) checkNotReplaying(dataset *relation) error {
	if x.txn.journal.replaying {
		return obstacle("A statement before it would now change " + dataset.String() + ".")
	}
	return nil
}

// tookEffect follows each change to a dataset.
func (x *execution) tookEffect(change datasetChange) {
	if x.statement.Command != nil {
		x.noticeAtOnce(change.verb)
	} else {
		x.noticeAtOnce(change.String())
	}
	if x.txn.open() {
		x.txn.datasetChanges = append(x.txn.datasetChanges, change)
	}
	if x.txn.journal.last == x {
		x.txn.journal.lose("A statement before it changed both a dataset and other relations.")
	}
}

func (c datasetChange) subject() (relationKind, manifest.Name) {
	if c.index != "" {
		return kindIndex, manifest.Name{Schema: c.name.Schema, Name: c.index}
	}
	return kindDataset, c.name
}

func (c datasetChange) String() string {
	if kind, name := c.subject(); kind == kindIndex || strings.HasSuffix(c.verb, " DATASET") {
		return c.verb + " " + spellRelation(name)
	}
	if c.verb == "INSERT" || c.verb == "COPY" {
		return c.verb + " into dataset " + spellRelation(c.name)
	}
	return c.verb + " of dataset " + spellRelation(cmp.Or(c.former, c.name))
}

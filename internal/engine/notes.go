package engine

import "crypto/rand"

// notes are what the catalog keeps of an object besides its definition.
type notes struct {
	// ID outlasts a rename, and the object's OID follows from it.
	ID      string `json:"id,omitempty"`
	Comment string `json:"comment,omitempty"`
	// Comments are those on columns, by name.
	Comments map[string]string `json:"comments,omitempty"`
}

func newNotes() notes { return notes{ID: rand.Text()[:16]} }

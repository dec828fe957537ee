package pgcatalog

import (
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/manifest"
	"github.com/weftdb/weft/internal/types"
)

// catalog is a snapshot as one session sees it.
type catalog struct {
	*Snapshot
	session *Session
	// path is where a relation's name is looked for, in order.
	path []string
	// rowCounts is loaded by those who need it.
	rowCounts map[manifest.Name]int64
}

func (s *Session) catalog() (*catalog, error) {
	snapshot, err := s.Snapshot()
	return &catalog{Snapshot: snapshot, session: s, path: append([]string{TempSchema, SystemSchema}, s.SearchPath...)}, err
}

func (c *catalog) find(name manifest.Name) *Relation {
	if name.Schema == "pg_temp" {
		name.Schema = TempSchema
	}
	if name.Schema != "" {
		return c.relationsByName[name]
	}
	for _, name.Schema = range c.path {
		if r := c.relationsByName[name]; r != nil {
			return r
		}
	}
	return nil
}

func (c *catalog) visible(r *Relation) bool { return c.find(manifest.Name{Name: r.Name.Name}) == r }

// spell leaves out the schema where the search path makes it needless.
func (c *catalog) spell(r *Relation) string {
	if c.visible(r) {
		return Quote(r.Name.Name)
	}
	return r.qualified()
}

func (r *Relation) qualified() string {
	return either(r.temporary(), "pg_temp", Quote(r.Schema)) + "." + Quote(r.Name.Name)
}

// relationNamed finds a relation by a name that is written as in a query.
func (c *catalog) relationNamed(text string) (*Relation, error) {
	parts, err := splitName(text)
	switch {
	case err != nil:
		return nil, err
	case len(parts) > 3:
		return nil, errs.New(errs.Syntax, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	case len(parts) == 3 && parts[0] != c.session.Database:
		return nil, errs.New(errs.FeatureNotSupported, "cross-database references are not implemented: %q", strings.Join(parts, "."))
	}
	name := manifest.Name{Name: parts[len(parts)-1]}
	if len(parts) > 1 {
		name.Schema = parts[len(parts)-2]
	}
	if r := c.find(name); r != nil {
		return r, nil
	}
	if name.Schema != "" && name.Schema != "pg_temp" {
		if _, err := c.schemaNamed(name.Schema); err != nil {
			return nil, err
		}
	}
	return nil, errs.New(errs.UndefinedTable, "relation %q does not exist", strings.Join(parts, "."))
}

func (c *catalog) schemaNamed(name string) (*Schema, error) {
	if schema := c.schemasByName[name]; schema != nil {
		return schema, nil
	}
	return nil, errs.New(errs.UndefinedSchema, "schema %q does not exist", name)
}

// user finds one by name or by OID.
func (s *Session) user(nameOrOID any) (User, error) {
	for _, u := range s.Users {
		if nameOrOID == u.Name || nameOrOID == int64(u.OID) {
			return u, nil
		}
	}
	return User{}, errs.New(errs.UndefinedObject, "role \"%v\" does not exist", nameOrOID)
}

// owner names the user who owns everything.
func (s *Session) owner() string {
	u, _ := s.user(int64(ownerOID))
	return u.Name
}

var namePart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([^\s."]+))\s*(\.|$)`)

// splitName reads a dotted name, folding the parts that are not quoted.
func splitName(text string) (parts []string, _ error) {
	for {
		found := namePart.FindStringSubmatch(text)
		if found == nil {
			return nil, errs.New(errs.InvalidName, "invalid name syntax")
		}
		parts = append(parts, strings.ReplaceAll(found[1], `""`, `"`)+types.FoldName(found[2]))
		if text = text[len(found[0]):]; found[3] == "" {
			return parts, nil
		}
	}
}

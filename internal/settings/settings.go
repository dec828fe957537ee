// Package settings is PostgreSQL's run-time parameters: which there are, what each takes, and a session's values of them.
package settings

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/duck"
	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/pgcatalog"
	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/internal/users"
)

var settingsByName = func() map[string]setting {
	byName := map[string]setting{}
	for _, s := range allSettings {
		byName[types.FoldName(s.name)] = s
	}
	return byName
}()

// Exists reports whether a name, in any case, is that of one of the server's settings.
func Exists(name string) bool {
	_, known := settingsByName[types.FoldName(name)]
	return known
}

// findSetting also takes a name with a dot, under which a client may keep text of its own.
func findSetting(name string) (setting, error) {
	name = types.FoldName(name)
	if s, ok := settingsByName[name]; ok {
		return s, nil
	}
	if strings.Contains(name, ".") && !strings.HasPrefix(name, "weft.") {
		return setting{name: name, domain: anyText}, nil
	}
	return setting{}, unknownSetting(name)
}

func unknownSetting(name string) error {
	return errs.New(errs.UndefinedObject, "unrecognized configuration parameter %q", name).
		WithHint("SHOW ALL lists the parameters.")
}

// TransactionModes last for one transaction, and otherwise follow their default_.
var TransactionModes = []string{"transaction_isolation", "transaction_read_only", "transaction_deferrable"}

// IsOfTransaction reports whether a setting is one of the TransactionModes.
func IsOfTransaction(name string) bool { return slices.Contains(TransactionModes, name) }

// Values are a session's at one moment. They are never changed, so a transaction
// keeps the ones to go back to by pointer.
type Values struct {
	// changed holds what differs from the initial values, by name in lower case.
	changed map[string]string

	Zone *time.Location
	// Path is search_path, with "$user" left as it is.
	Path []string
	// Reported has the settings that clients are told of.
	Reported map[string]string
	// A timeout of 0 is no limit.
	Timeout, Idle, IdleInTransaction time.Duration
}

// Session is what a value is checked against.
type Session struct {
	User  string
	Users *users.Book
	// Conn is asked for the name of a time zone.
	Conn *duck.Conn
}

// Initial returns the values of a session that has set nothing.
func Initial() *Values { return newValues(nil) }

// newValues takes values that have been checked.
func newValues(changed map[string]string) *Values {
	v := &Values{changed: changed, Reported: map[string]string{}}
	v.Zone = zoneNamed(v.Get("timezone"))
	v.Path, _ = splitSearchPath(v.Get("search_path"))
	v.Timeout, v.Idle = v.Duration("statement_timeout"), v.Duration("idle_session_timeout")
	v.IdleInTransaction = v.Duration("idle_in_transaction_session_timeout")
	for key, one := range settingsByName {
		if one.reported {
			v.Reported[one.name] = v.Get(key)
		}
	}
	return v
}

// Get takes a name in lower case.
func (v *Values) Get(name string) string {
	if value, ok := v.changed[name]; ok {
		return value
	}
	if IsOfTransaction(name) {
		return v.Get("default_" + name)
	}
	return settingsByName[name].initial
}

// Duration is Get for a setting that is a time.
func (v *Values) Duration(name string) time.Duration {
	millis, _ := durations.parse(v.Get(name))
	return time.Duration(millis) * time.Millisecond
}

// Lookup is Get for a name that a user wrote. It also returns the name's usual spelling.
func (v *Values) Lookup(name string) (spelled, value string, err error) {
	one, err := findSetting(name)
	if err != nil {
		return "", "", err
	}
	key := types.FoldName(name)
	if _, isSet := v.changed[key]; !isSet && one.about == "" {
		return one.name, "", unknownSetting(key)
	}
	return one.name, v.Get(key), nil
}

// With checks a value and returns a copy that has it.
func (v *Values) With(session Session, name, value string) (*Values, error) {
	one, err := findSetting(name)
	if err != nil {
		return nil, err
	}
	if one.check == nil {
		return nil, errs.New(errs.ReadOnlyParameter, "parameter %q cannot be changed", one.name)
	}
	checked, err := one.check(session, value)
	if hint, ok := errors.AsType[advice](err); ok {
		err = errs.New(errs.InvalidParameter, "invalid value for parameter %q: %q", one.name, value).WithHint("%s", hint)
	}
	if err != nil {
		return nil, err
	}
	return v.withChecked(map[string]string{types.FoldName(name): checked}), nil
}

func (v *Values) withChecked(values map[string]string) *Values {
	changed := map[string]string{}
	maps.Copy(changed, v.changed)
	maps.Copy(changed, values)
	return newValues(changed)
}

// OfUser brings the settings that describe the user up to date.
func (v *Values) OfUser(name string, superuser bool) *Values {
	if v.Get("is_superuser") == spellBool(superuser) && v.Get("session_authorization") == name {
		return v
	}
	return v.withChecked(map[string]string{"is_superuser": spellBool(superuser), "session_authorization": name})
}

// Reset goes back to the values at the session's start, but for the transaction's modes and any settings that are kept.
func (v *Values) Reset(start *Values, kept ...string) *Values {
	values := map[string]string{}
	for name, value := range v.changed {
		if IsOfTransaction(name) || slices.Contains(kept, name) {
			values[name] = value
		} else if _, atStart := start.changed[name]; !atStart && !Exists(name) {
			// A client's own setting stays known.
			values[name] = ""
		}
	}
	return start.withChecked(values)
}

// List is the rows of pg_settings.
func (v *Values) List(start *Values) (list []pgcatalog.Setting) {
	for _, s := range allSettings {
		key := types.FoldName(s.name)
		list = append(list, pgcatalog.Setting{
			Name: s.name, Kind: s.kind, Unit: s.unit, About: s.about, ReadOnly: s.check == nil,
			Value: s.inBaseUnit(v.Get(key)), Initial: s.inBaseUnit(s.initial), Reset: s.inBaseUnit(start.Get(key)),
		})
	}
	return list
}

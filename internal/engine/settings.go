package engine

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

var settingsByName = func() map[string]setting {
	byName := map[string]setting{}
	for _, s := range allSettings {
		byName[types.FoldName(s.name)] = s
	}
	return byName
}()

// findSetting also takes a name with a dot, under which a client may keep text of its own.
func findSetting(name string) (setting, error) {
	name = types.FoldName(name)
	if s, ok := settingsByName[name]; ok {
		return s, nil
	}
	if strings.Contains(name, ".") && !strings.HasPrefix(name, "weft.") {
		return setting{name: name, values: anyText}, nil
	}
	return setting{}, unknownSetting(name)
}

func unknownSetting(name string) error {
	return errs.New(errs.UndefinedObject, "unrecognized configuration parameter %q", name).
		WithHint("SHOW ALL lists the parameters.")
}

// transactionModes last for one transaction, and otherwise follow their default_.
var transactionModes = []string{"transaction_isolation", "transaction_read_only", "transaction_deferrable"}

func isOfTransaction(name string) bool { return slices.Contains(transactionModes, name) }

// settings are a session's values at one moment. They are never changed, so a transaction keeps
// the ones to go back to by pointer.
type settings struct {
	// changed holds what differs from the initial values, by name in lower case.
	changed map[string]string

	zone     *time.Location
	path     []string
	reported map[string]string
	// A timeout of 0 is no limit.
	timeout, idle, idleInTransaction time.Duration
}

// newSettings takes values that have been checked.
func newSettings(changed map[string]string) *settings {
	s := &settings{changed: changed, reported: map[string]string{}}
	s.zone = zoneNamed(s.get("timezone"))
	s.path, _ = splitSearchPath(s.get("search_path"))
	s.timeout, s.idle = s.duration("statement_timeout"), s.duration("idle_session_timeout")
	s.idleInTransaction = s.duration("idle_in_transaction_session_timeout")
	for key, one := range settingsByName {
		if one.reported {
			s.reported[one.name] = s.get(key)
		}
	}
	return s
}

// get takes a name in lower case.
func (s *settings) get(name string) string {
	if value, ok := s.changed[name]; ok {
		return value
	}
	if isOfTransaction(name) {
		return s.get("default_" + name)
	}
	return settingsByName[name].initial
}

func (s *settings) duration(name string) time.Duration {
	millis, _ := durations.parse(s.get(name))
	return time.Duration(millis) * time.Millisecond
}

// lookup is get for a name that a user wrote.
func (s *settings) lookup(name string) (setting, string, error) {
	one, err := findSetting(name)
	if err != nil {
		return one, "", err
	}
	key := types.FoldName(name)
	if _, isSet := s.changed[key]; !isSet && one.about == "" {
		return one, "", unknownSetting(key)
	}
	return one, s.get(key), nil
}

// with checks a value and returns a copy that has it.
func (s *settings) with(session *Session, name, value string) (*settings, error) {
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
	return s.withChecked(map[string]string{types.FoldName(name): checked}), nil
}

func (s *settings) withChecked(values map[string]string) *settings {
	changed := map[string]string{}
	maps.Copy(changed, s.changed)
	maps.Copy(changed, values)
	return newSettings(changed)
}

// openSettings gives a new session the settings that its client asked for.
func (s *Session) openSettings() (err error) {
	s.startSettings = s.ofUser(newSettings(nil))
	for name, value := range s.client.Parameters {
		if s.startSettings, err = s.startSettings.with(s, name, value); err != nil {
			return err
		}
	}
	return s.use(s.startSettings)
}

// ofUser brings the settings that describe the user up to date, since ALTER USER reaches open sessions.
func (s *Session) ofUser(old *settings) *settings {
	superuser := spellBool(s.isSuperuser())
	if old.get("is_superuser") == superuser && old.get("session_authorization") == s.client.User {
		return old
	}
	return old.withChecked(map[string]string{"is_superuser": superuser, "session_authorization": s.client.User})
}

// use makes settings the session's, and DuckDB's as far as it has a part in them.
func (s *Session) use(next *settings) error {
	if s.settings == nil || s.settings.zone.String() != next.zone.String() {
		if err := s.housekeep("SET TimeZone = " + types.QuoteText(next.zone.String())); err != nil {
			return errs.New(errs.InvalidParameter, "invalid value for parameter \"TimeZone\": %q", next.get("timezone")).
				WithHint("%s", errZone)
		}
	}
	s.settings = s.ofUser(next)
	return nil
}

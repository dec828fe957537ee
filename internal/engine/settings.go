package engine

import (
	"maps"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/errs"
	"github.com/weftdb/weft/internal/types"
)

// serverVersion is the PostgreSQL whose SQL Weft speaks.
const serverVersion = "15.0"

// setting is one of PostgreSQL's run-time parameters.
type setting struct {
	name, initial, about string
	// check returns a value's usual spelling. It is nil for a setting that cannot be changed.
	check func(s *Session, value string) (string, error)
	// reported settings are sent to the client whenever they change.
	reported bool
}

var isolationLevels = oneOf("read committed", "read uncommitted", "repeatable read", "serializable")

var allSettings = []setting{
	{"application_name", "", "The client's name for itself.", anyText, true},
	{"bytea_output", "hex", "How bytes are shown.", oneOf("hex"), false},
	{"client_encoding", "UTF8", "The client's character set.", checkEncoding, true},
	{"client_min_messages", "notice", "The least level of message that is sent.",
		oneOf("debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"), false},
	{"DateStyle", "ISO, MDY", "How dates are shown.", checkDateStyle, true},
	{"default_transaction_deferrable", "off", "Has no effect.", checkBool, false},
	{"default_transaction_isolation", "read committed", "Has no effect: a transaction sees one snapshot of the tables.", isolationLevels, false},
	{"default_transaction_read_only", "off", "Whether new transactions are read-only.", checkBool, true},
	{"extra_float_digits", "1", "Has no effect: floats are shown with every digit that they need.", integerIn(-15, 3), false},
	{"idle_in_transaction_session_timeout", "0", "There is no such limit.", oneOf("0"), false},
	{"in_hot_standby", "off", "Whether the server is a standby.", nil, true},
	{"integer_datetimes", "on", "Whether times are integers.", nil, true},
	{"IntervalStyle", "postgres", "How intervals are shown.", oneOf("postgres"), true},
	{"is_superuser", "on", "Whether the user may do everything.", nil, true},
	{"lc_collate", "C", "The order of text.", nil, false},
	{"lc_ctype", "C", "The classes of characters.", nil, false},
	{"lock_timeout", "0", "Has no effect: no statement waits for a lock.", checkDuration, false},
	{"max_identifier_length", "63", "The most bytes in a name.", nil, false},
	{"search_path", `"$user", public`, "The schemas in which a name is looked for.", checkSearchPath, false},
	{"server_encoding", "UTF8", "The server's character set.", nil, true},
	{"server_version", serverVersion, "The PostgreSQL whose SQL is spoken.", nil, true},
	{"server_version_num", "150000", "The same, as a number.", nil, false},
	{"session_authorization", firstUser, "The session's user.", nil, true},
	{"standard_conforming_strings", "on", "Whether a backslash in a string is an ordinary character.", checkOn, true},
	{"statement_timeout", "0", "The longest that a statement may take; 0 is no limit.", checkDuration, false},
	{"TimeZone", "UTC", "The zone in which instants are read and shown.", checkZone, true},
	{"transaction_deferrable", "", "Has no effect.", checkBool, false},
	{"transaction_isolation", "", "Has no effect: a transaction sees one snapshot of the tables.", isolationLevels, false},
	{"transaction_read_only", "", "Whether this transaction is read-only.", checkBool, false},
	{"weft.dialect", "postgres", "Whose meaning SQL has.", oneOf("postgres", "duckdb"), false},
	{"weft.pruning", "on", "Whether cells that hold no match are skipped.", checkBool, false},
	{"weft.summaries", "on", "Whether aggregates are answered from summaries.", checkBool, false},
}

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
		return setting{name: name, check: anyText}, nil
	}
	return setting{}, unknownSetting(name)
}

func unknownSetting(name string) error {
	return errs.New(errs.UndefinedObject, "unrecognized configuration parameter %q", name).
		WithHint("SHOW ALL lists the parameters.")
}

// isOfTransaction reports whether a setting lasts for one transaction and otherwise follows its default_.
func isOfTransaction(name string) bool { return strings.HasPrefix(name, "transaction_") }

// settings are a session's values at one moment. They are never changed, so a transaction keeps
// the ones to go back to by pointer.
type settings struct {
	// changed holds what differs from the initial values, by name in lower case.
	changed map[string]string

	zone     *time.Location
	path     []string
	timeout  time.Duration
	reported map[string]string
}

// newSettings takes values that have been checked.
func newSettings(changed map[string]string) *settings {
	s := &settings{changed: changed, reported: map[string]string{}}
	s.zone = zoneNamed(s.get("timezone"))
	s.path, _ = splitSearchPath(s.get("search_path"))
	s.timeout, _ = parseDuration(s.get("statement_timeout"))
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
	if err != nil {
		return nil, errs.New(errs.InvalidParameter, "invalid value for parameter %q: %q", one.name, value).WithHint("%s", err)
	}
	changed := map[string]string{}
	maps.Copy(changed, s.changed)
	changed[types.FoldName(name)] = checked
	return newSettings(changed), nil
}

// use makes settings the session's, and DuckDB's as far as it has a part in them.
func (s *Session) use(next *settings) error {
	if s.settings == nil || s.settings.zone.String() != next.zone.String() {
		if err := s.housekeep("SET TimeZone = " + types.QuoteText(next.zone.String())); err != nil {
			return errs.New(errs.InvalidParameter, "invalid value for parameter \"TimeZone\": %q", next.get("timezone")).
				WithHint("%s", errZone)
		}
	}
	s.settings = next
	return nil
}

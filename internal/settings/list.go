package settings

import (
	"math"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/types"
	"github.com/weftdb/weft/internal/users"
)

// ServerVersion is the PostgreSQL whose SQL Weft speaks.
const ServerVersion = "15.0"

// setting is one of PostgreSQL's run-time parameters.
type setting struct {
	name, initial, about string
	domain
	// reported settings are sent to the client whenever they change.
	reported bool
}

var (
	isolationLevels = oneOf("read committed", "read uncommitted", "repeatable read", "serializable")
	messageLevels   = oneOf("debug5", "debug4", "debug3", "debug2", "debug1", "log", "info", "notice", "warning", "error")
	plainLocales    = oneOf("C", "POSIX", "C.UTF-8", "C.utf8")
	anyCount        = integerIn(0, math.MaxInt32)
)

// allSettings is ordered by name.
var allSettings = slices.SortedFunc(slices.Values(slices.Concat(heededSettings, fixedSettings, idleSettings)), func(a, b setting) int {
	return strings.Compare(types.FoldName(a.name), types.FoldName(b.name))
})

// heededSettings could change an answer, so they take only the values that Weft follows.
var heededSettings = []setting{
	{"application_name", "", "The client's name for itself.", anyText, true},
	{"array_nulls", "on", "Whether NULL in an array's text is no value.", always(true), false},
	{"bytea_output", "hex", "How bytes are shown.", oneOf("hex"), false},
	{"client_encoding", "UTF8", "The client's character set.", textWhere(checkEncoding), true},
	{"client_min_messages", "notice", "The least level of message that is sent.", messageLevels, false},
	{"DateStyle", "ISO, MDY", "How dates are shown and read.", textWhere(checkDateStyle), true},
	{"default_transaction_isolation", "read committed", "The isolation level of new transactions.", isolationLevels, false},
	{"default_transaction_read_only", "off", "Whether new transactions are read-only.", onOrOff, true},
	{"extra_float_digits", "1", "Floats are shown with every digit that they need, as for any value above 0.", integerIn(1, 3), false},
	{"idle_in_transaction_session_timeout", "0", "The longest that a client may idle in a transaction; 0 is no limit.", durations.domain(), false},
	{"idle_session_timeout", "0", "The longest that a client may idle outside a transaction; 0 is no limit.", durations.domain(), false},
	{"IntervalStyle", "postgres", "How intervals are shown.", oneOf("postgres"), true},
	{"lc_monetary", "C", "How money is formatted.", plainLocales, false},
	{"lc_numeric", "C", "How numbers are formatted.", plainLocales, false},
	{"lc_time", "C", "The language of months and days.", plainLocales, false},
	{"lock_timeout", "0", "The longest that a transaction's first write waits for another's to end; 0 is 5s.", durations.domain(), false},
	{"password_encryption", "scram-sha-256", "How passwords are kept.", oneOf("scram-sha-256"), false},
	{"quote_all_identifiers", "off", "Whether generated SQL quotes every name.", always(false), false},
	{"role", "none", "The user that the session acts as, which can only be its own.", textWhere(checkRoleOrNone), false},
	{"search_path", `"$user", public`, "The schemas in which a name is looked for.", textWhere(checkSearchPath), false},
	{"session_authorization", users.First, "The session's user.", textWhere(checkRole), true},
	{"session_replication_role", "origin", "Whether foreign keys are checked, which they always are.", oneOf("origin", "local"), false},
	{"standard_conforming_strings", "on", "Whether a backslash in a string is an ordinary character.", always(true), true},
	{"statement_timeout", "0", "The longest that a statement may take; 0 is no limit.", durations.domain(), false},
	{"TimeZone", "UTC", "The zone in which instants are read and shown.", textWhere(checkZone), true},
	{"timezone_abbreviations", "Default", "The set of zones' abbreviations.", oneOf("Default"), false},
	{"transaction_isolation", "", "The isolation level of this transaction.", isolationLevels, false},
	{"transaction_read_only", "", "Whether this transaction is read-only.", onOrOff, false},
	{"transform_null_equals", "off", "Whether = NULL means IS NULL.", always(false), false},
	{"weft.dialect", "postgres", "Whose meaning SQL has.", oneOf("postgres", "duckdb"), false},
	{"weft.pruning", "on", "Whether cells that hold no match are skipped.", onOrOff, false},
	{"weft.summaries", "on", "Whether aggregates are answered from summaries.", onOrOff, false},
}

// fixedSettings describe the server.
var fixedSettings = []setting{
	{"block_size", "8192", "The bytes of a page, as the catalog counts them.", fixed("integer"), false},
	{"in_hot_standby", "off", "Whether the server is a standby.", fixed("bool"), true},
	{"integer_datetimes", "on", "Whether times are integers.", fixed("bool"), true},
	{"is_superuser", "on", "Whether the user may do everything.", fixed("bool"), true},
	{"lc_collate", "C", "The order of text.", fixed("string"), false},
	{"lc_ctype", "C", "The classes of characters.", fixed("string"), false},
	{"max_function_args", "100", "The most arguments of a function that clients should count on.", fixed("integer"), false},
	{"max_identifier_length", "63", "The most bytes in a name.", fixed("integer"), false},
	{"max_index_keys", "32", "The most columns of an index that clients should count on.", fixed("integer"), false},
	{"max_prepared_transactions", "0", "There are no prepared transactions.", fixed("integer"), false},
	{"server_encoding", "UTF8", "The server's character set.", fixed("string"), true},
	{"server_version", ServerVersion, "The PostgreSQL whose SQL is spoken.", fixed("string"), true},
	{"server_version_num", "150000", "The same, as a number.", fixed("integer"), false},
	{"wal_level", "minimal", "There is no replication.", fixed("enum"), false},
}

// idleSettings tune parts of PostgreSQL that Weft does not have. Clients set them, and no answer depends on them.
var idleSettings = slices.Concat(
	withNoEffect(onOrOff, `check_function_bodies=on default_transaction_deferrable=off enable_bitmapscan=on enable_hashagg=on
		enable_hashjoin=on enable_indexonlyscan=on enable_indexscan=on enable_material=on enable_memoize=on enable_mergejoin=on
		enable_nestloop=on enable_partition_pruning=on enable_partitionwise_aggregate=off enable_partitionwise_join=off
		enable_seqscan=on enable_sort=on enable_tidscan=on escape_string_warning=on geqo=on jit=off row_security=on
		synchronize_seqscans=on transaction_deferrable=`),
	withNoEffect(anyText, "default_table_access_method=heap default_tablespace= default_text_search_config=pg_catalog.english lc_messages=C temp_tablespaces="),
	withNoEffect(anyCount, `default_statistics_target=100 effective_io_concurrency=1 from_collapse_limit=8 geqo_threshold=12 join_collapse_limit=8
		max_parallel_maintenance_workers=2 max_parallel_workers=8 max_parallel_workers_per_gather=2
		tcp_keepalives_count=0 tcp_keepalives_idle=0 tcp_keepalives_interval=0`),
	withNoEffect(anyCost, "cursor_tuple_fraction=0.1 jit_above_cost=100000 parallel_setup_cost=1000 parallel_tuple_cost=0.1 random_page_cost=4 seq_page_cost=1"),
	withNoEffect(memorySizes.domain(), "effective_cache_size=4GB maintenance_work_mem=64MB temp_buffers=8MB work_mem=4MB"),
	withNoEffect(durations.domain(), "client_connection_check_interval=0 deadlock_timeout=1s tcp_user_timeout=0"),
	withNoEffect(oneOf("safe_encoding", "on", "off"), "backslash_quote=safe_encoding"),
	withNoEffect(oneOf("partition", "on", "off"), "constraint_exclusion=partition"),
	withNoEffect(oneOf("pglz", "lz4"), "default_toast_compression=pglz"),
	withNoEffect(oneOf("auto", "force_generic_plan", "force_custom_plan"), "plan_cache_mode=auto"),
	withNoEffect(oneOf("on", "off", "local", "remote_write", "remote_apply"), "synchronous_commit=on"),
	withNoEffect(oneOf("base64", "hex"), "xmlbinary=base64"),
	withNoEffect(oneOf("content", "document"), "xmloption=content"),
)

// withNoEffect takes a list of name=initial.
func withNoEffect(allowed domain, list string) (settings []setting) {
	for entry := range strings.FieldsSeq(list) {
		name, initial, _ := strings.Cut(entry, "=")
		settings = append(settings, setting{name: name, initial: initial, about: "Has no effect.", domain: allowed})
	}
	return settings
}

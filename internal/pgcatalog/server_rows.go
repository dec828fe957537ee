package pgcatalog

import (
	"cmp"
	"maps"
	"slices"
)

const (
	utf8Encoding      = 6
	defaultTablespace = 1663
)

func accessMethods(s *Snapshot, add func(row)) {
	add(row{"oid": heapOID, "amname": "heap", "amhandler": s.routines.oidOf("heap_tableam_handler"), "amtype": "t"})
	add(row{"oid": btreeOID, "amname": "btree", "amhandler": s.routines.oidOf("bthandler"), "amtype": "i"})
}

func collations(_ *Snapshot, add func(row)) {
	for i, name := range []string{"default", "C", "POSIX"} {
		add(row{
			"oid": []int{defaultCollation, cCollation, cCollation + 1}[i], "collname": name, "collnamespace": systemOID, "collowner": ownerOID,
			"collprovider": either(i == 0, "d", "c"), "collisdeterministic": true, "collencoding": -1,
			"collcollate": when(i > 0, name), "collctype": when(i > 0, name),
		})
	}
}

func languages(_ *Snapshot, add func(row)) {
	for i, name := range []string{"internal", "c", "sql"} {
		add(row{"oid": internalLanguage + i, "lanname": name, "lanowner": ownerOID, "lanpltrusted": name == "sql"})
	}
}

func tablespaces(_ *Snapshot, add func(row)) {
	add(row{"oid": defaultTablespace, "spcname": "pg_default", "spcowner": ownerOID})
}

// btreeClasses has the OID of each type's operator class.
var btreeClasses = map[string]uint32{
	"anyarray": 10000, "bit": 10002, "bool": 10003, "bpchar": 10004, "bytea": 10006, "char": 10007, "date": 3122, "float4": 10012,
	"float8": 3123, "int2": 1979, "int4": 1978, "int8": 3124, "interval": 10022, "name": 10028, "numeric": 3125, "oid": 1981,
	"text": 3126, "time": 10038, "timestamp": 3128, "timestamptz": 3127, "timetz": 10041, "varbit": 10043, "uuid": 10065, "jsonb": 10088,
}

func operatorClassOf(t *pgType) uint32 {
	if oid, own := btreeClasses[t.Name]; own {
		return oid
	}
	return btreeClasses[either(t.element != nil, "anyarray", "text")]
}

func operatorClasses(_ *Snapshot, add func(row)) {
	for _, name := range slices.Sorted(maps.Keys(btreeClasses)) {
		add(row{
			"oid": btreeClasses[name], "opcmethod": btreeOID, "opcname": either(name == "anyarray", "array", name) + "_ops",
			"opcnamespace": systemOID, "opcowner": ownerOID, "opcintype": typeCalled(name).OID, "opcdefault": true,
		})
	}
}

func databases(c *catalog, add func(row)) error {
	add(row{
		"oid": databaseOID, "datname": c.session.Database, "datdba": ownerOID, "encoding": utf8Encoding, "datlocprovider": "c",
		"datallowconn": true, "datconnlimit": -1, "dattablespace": defaultTablespace, "datcollate": "C", "datctype": "C",
	})
	return nil
}

// hiddenPassword is shown whether or not a user has a password.
const hiddenPassword = "********"

func roles(c *catalog, add func(row)) error {
	for _, u := range c.session.Users {
		add(row{
			"oid": u.OID, "rolname": u.Name, "rolsuper": u.Superuser, "rolinherit": true, "rolcreaterole": u.Superuser, "rolcreatedb": false,
			"rolcanlogin": u.Login, "rolreplication": false, "rolbypassrls": false, "rolconnlimit": -1, "rolpassword": hiddenPassword,
		})
	}
	return nil
}

func logins(c *catalog, add func(row)) error {
	for _, u := range c.session.Users {
		if !u.Login {
			continue
		}
		add(row{
			"usename": u.Name, "usesysid": u.OID, "usecreatedb": false, "usesuper": u.Superuser, "userepl": false, "usebypassrls": false,
			"passwd": hiddenPassword,
		})
	}
	return nil
}

func settings(c *catalog, add func(row)) error {
	for _, s := range c.session.Settings() {
		add(row{
			"name": s.Name, "setting": s.Value, "category": either(s.ReadOnly, "Preset Options", "Client Connection Defaults"),
			"short_desc": s.About, "context": either(s.ReadOnly, "internal", "user"), "vartype": cmp.Or(s.Kind, "string"), "unit": orNull(s.Unit),
			"source":   either(s.Value != s.Reset, "session", either(s.Value != s.Initial, "client", "default")),
			"boot_val": s.Initial, "reset_val": s.Reset, "pending_restart": false,
		})
	}
	return nil
}

func activities(c *catalog, add func(row)) error {
	s, a := c.session, c.session.Activity
	add(row{
		"datid": databaseOID, "datname": s.Database, "pid": a.PID, "usesysid": s.User.OID, "usename": s.User.Name,
		"application_name": a.Application,
		"query_start":      a.QueryStarted.UnixMicro(), "state_change": a.QueryStarted.UnixMicro(), "state": "active", "query": a.Query,
		"backend_type": "client backend",
	})
	return nil
}

func cursors(c *catalog, add func(row)) error {
	for _, cursor := range c.session.Cursors() {
		add(row{
			"name": cursor.Name, "statement": cursor.Statement, "is_holdable": cursor.Held, "is_binary": cursor.Binary,
			"is_scrollable": cursor.Scroll, "creation_time": cursor.Created.UnixMicro(),
		})
	}
	return nil
}

func zones(c *catalog, add func(row)) error {
	rows, err := c.session.Zones()
	for _, zone := range rows {
		add(row{"name": zone[0], "abbrev": zone[1], "utc_offset": zone[2], "is_dst": zone[3]})
	}
	return err
}

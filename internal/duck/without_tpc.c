// DuckDB's Go bindings link its tpch and tpcds extensions, whose generators are under the TPC's licence agreement.
// That is not an open-source licence, so Weft must not contain them. The bindings reach each through one function.
// With those defined here, the linker has no reason to take anything from the two archives.

#include <stdint.h>

// Layout 2 of DuckDB's duckdb_extension_descriptor, whose header is in a module that cannot be included from here.
struct descriptor {
	uint32_t layout;
	void *set_by_duckdb[2];
	const char *name;
	const char *versions[2];
	void (*entry_points[3])(void);
	void (*on_open)(void *database);
};

static void do_nothing(void *database) { (void)database; }

// A refusal would keep every database from opening. A capability, unlike an extension, is neither listed nor loaded.
static int32_t describe_empty_capability(struct descriptor *d, const char *name) {
	if (d->layout < 2) {
		return 1;
	}
	d->layout = 2;
	d->name = name;
	d->on_open = do_nothing;
	return 0;
}

// They are weak so that a linker which takes the archives all the same still succeeds. A test notices that.
__attribute__((weak)) int32_t duckdb_extension_tpch_describe(struct descriptor *d) {
	return describe_empty_capability(d, "without_tpch");
}

__attribute__((weak)) int32_t duckdb_extension_tpcds_describe(struct descriptor *d) {
	return describe_empty_capability(d, "without_tpcds");
}

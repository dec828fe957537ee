// An extension with one function, which triples a BIGINT. It takes the few calls that it needs from DuckDB's table
// of them, whose order is fixed for version 1.2.0 of the C API. The compiler is given its NAME and its ENTRY.
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct access {
	void (*set_error)(void *info, const char *message);
	void **(*get_database)(void *info);
	void *const *(*get_api)(void *info, const char *version);
};

// DuckDB's own table lasts only while the extension is loading.
static void *api[220];

#define connect ((int (*)(void *, void **))api[3])
#define disconnect ((void (*)(void **))api[6])
#define create_type ((void *(*)(int))api[156])
#define destroy_type ((void (*)(void **))api[184])
#define chunk_vector ((void *(*)(void *, uint64_t))api[190])
#define chunk_size ((uint64_t (*)(void *))api[191])
#define vector_data ((int64_t *(*)(void *))api[194])
#define create_function ((void *(*)(void))api[209])
#define destroy_function ((void (*)(void **))api[210])
#define set_name ((void (*)(void *, const char *))api[211])
#define add_parameter ((void (*)(void *, void *))api[215])
#define set_result ((void (*)(void *, void *))api[216])
#define set_body ((void (*)(void *, void (*)(void *, void *, void *)))api[218])
#define register_function ((int (*)(void *, void *))api[219])

enum { BIGINT = 5 };

static void triple(void *info, void *input, void *output) {
	int64_t *from = vector_data(chunk_vector(input, 0)), *to = vector_data(output);
	for (uint64_t row = 0, rows = chunk_size(input); row < rows; row++) to[row] = 3 * (uint64_t)from[row];
}

bool ENTRY(void *info, struct access *access) {
	void *connection;
	void *const *given = access->get_api(info, "v1.2.0");
	if (!given) return false;
	memcpy(api, given, sizeof api);
	if (connect(*access->get_database(info), &connection)) return false;
	void *function = create_function(), *type = create_type(BIGINT);
	set_name(function, NAME);
	add_parameter(function, type);
	set_result(function, type);
	set_body(function, triple);
	bool failed = register_function(connection, function);
	destroy_type(&type);
	destroy_function(&function);
	disconnect(&connection);
	return !failed;
}

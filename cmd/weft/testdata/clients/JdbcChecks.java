import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.*;
import java.time.*;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.postgresql.PGConnection;
import org.postgresql.util.PGInterval;

public class JdbcChecks {
    /** Past this many runs the driver names a statement, and asks for binary results. */
    static final int PAST_PREPARE_THRESHOLD = 8;

    interface Check {
        void run(Connection conn) throws Exception;
    }

    public static void main(String[] args) {
        Map<String, String> env = System.getenv();
        String url = "jdbc:postgresql://%s:%s/%s?sslmode=%s&sslrootcert=%s".formatted(
            env.get("PGHOST"), env.get("PGPORT"), env.get("PGDATABASE"), env.get("PGSSLMODE"), env.get("PGSSLROOTCERT"));
        int status = 0;
        for (Check check : List.<Check>of(JdbcChecks::relations, JdbcChecks::keys, JdbcChecks::server, JdbcChecks::resultMetaData, JdbcChecks::types,
                JdbcChecks::parameters, JdbcChecks::largeResult, JdbcChecks::batches, JdbcChecks::savepoints)) {
            try (Connection conn = DriverManager.getConnection(url, env.get("PGUSER"), env.get("PGPASSWORD"))) {
                check.run(conn);
            } catch (Exception | AssertionError failure) {
                failure.printStackTrace();
                status = 1;
            }
        }
        System.exit(status);
    }

    static void relations(Connection conn) throws SQLException {
        DatabaseMetaData meta = conn.getMetaData();
        equal(text(meta.getSchemas(), "TABLE_SCHEM"), "information_schema; pg_catalog; public; scratch");
        equal(text(meta.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE", "REMARKS"),
            "kinds TABLE The usual types; readings TABLE null; remarks TABLE null; totals VIEW null");
        equal(text(meta.getColumns(null, "public", "readings", "%"), "COLUMN_NAME", "TYPE_NAME"), "id int8; ts timestamp; sensor text; level numeric");
        equal(text(meta.getColumns(null, "public", "readings", "level"), "COLUMN_SIZE", "DECIMAL_DIGITS", "REMARKS"), "6 2 In metres");
        equal(text(meta.getColumns(null, "public", "totals", "%"), "COLUMN_NAME", "TYPE_NAME"), "sensor text; readings int8; level numeric");
        equal(text(meta.getColumns(null, "public", "remarks", "%"), "TYPE_NAME", "IS_NULLABLE", "IS_AUTOINCREMENT"), "serial NO YES; int4 YES NO; text YES NO");
        equal(text(meta.getColumns(null, "public", "kinds", "%"), "TYPE_NAME"), "int4; bool; int2; int8; float4; float8; numeric; numeric; varchar; text; "
            + "bytea; date; time; timestamp; timestamptz; interval; uuid; json; jsonb; _int4; _text");
    }

    static void keys(Connection conn) throws SQLException {
        DatabaseMetaData meta = conn.getMetaData();
        equal(text(meta.getPrimaryKeys(null, "public", "kinds"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"), "id 1 kinds_pkey");
        equal(text(meta.getBestRowIdentifier(null, "public", "kinds", DatabaseMetaData.bestRowSession, true), "COLUMN_NAME"), "id");
        equal(text(meta.getImportedKeys(null, "public", "remarks"), "FKCOLUMN_NAME", "PKTABLE_NAME", "PKCOLUMN_NAME"), "kind_id kinds id");
        equal(text(meta.getExportedKeys(null, "public", "kinds"), "FKTABLE_NAME"), "remarks");
        equal(text(meta.getIndexInfo(null, "public", "remarks", false, true), "INDEX_NAME", "COLUMN_NAME"),
            "remarks_body_key body; remarks_pkey id; remarks_by_kind kind_id");
    }

    static void server(Connection conn) throws SQLException {
        DatabaseMetaData meta = conn.getMetaData();
        equal(List.of(meta.getDatabaseMajorVersion(), meta.getMaxColumnNameLength(), conn.getSchema(), conn.isValid(0)), List.of(15, 63, "public", true));
        contains(text(meta.getCatalogs(), "TABLE_CAT"), conn.getCatalog());
        contains(text(meta.getTypeInfo(), "TYPE_NAME", "DATA_TYPE"), "numeric " + Types.NUMERIC);
        contains(text(meta.getTablePrivileges(null, "public", "readings"), "PRIVILEGE"), "SELECT");
        contains(text(meta.getFunctions(null, "pg_catalog", "lower"), "FUNCTION_NAME"), "lower");
        contains(meta.getSQLKeywords(), "ilike");
        equal(text(meta.getProcedures(null, "public", "%"), "PROCEDURE_NAME") + text(meta.getUDTs(null, "public", "%", new int[] {Types.DISTINCT}), "TYPE_NAME"), "");
        conn.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        equal(conn.getTransactionIsolation(), Connection.TRANSACTION_REPEATABLE_READ);
    }

    static void resultMetaData(Connection conn) throws SQLException {
        PreparedStatement statement = conn.prepareStatement("SELECT level AS metres FROM readings WHERE ts < ?");
        ResultSetMetaData meta = statement.getMetaData();
        equal(List.of(meta.getColumnLabel(1), meta.getColumnTypeName(1), meta.getPrecision(1), meta.getScale(1)), List.of("metres", "numeric", 6, 2));
        equal(statement.getParameterMetaData().getParameterTypeName(1), "timestamp");
    }

    static void types(Connection conn) throws SQLException {
        Object[] values = {
            1, true, (short) -32768, 9007199254740993L, 0.5f, 1e-300, new BigDecimal("1234.50"), new BigDecimal("123456789012345678901234567890.0123456789012"),
            "na\u00efve", "it's\t\"so\"\n\\", new byte[] {0, -1}, LocalDate.of(2024, 2, 29), LocalTime.parse("01:02:03.5"), LocalDateTime.parse("1969-12-31T23:59:59.25"),
            OffsetDateTime.parse("2025-01-01T00:00Z"), new PGInterval(0, 0, 2, 3, 0, 0), UUID.fromString("01000000-0000-0000-0000-0000000000ff"),
            "{\"a\": [1, null]}", "{\"a\": \"x\", \"b\": 2}", new Integer[] {1, null, 3}, new String[] {"a,b", "\""},
        };
        conn.createStatement().execute("CREATE TEMP TABLE stored (LIKE kinds)");
        PreparedStatement insert = conn.prepareStatement("INSERT INTO stored VALUES (" + "?, ".repeat(17) + "?::json, ?::jsonb, ?, ?)");
        for (int i = 0; i < values.length; i++) {
            insert.setObject(i + 1, values[i]);
        }
        equal(insert.executeUpdate(), 1);

        PreparedStatement select = conn.prepareStatement("SELECT * FROM kinds WHERE id = 1 UNION ALL SELECT * FROM stored");
        for (int run = 0; run < PAST_PREPARE_THRESHOLD; run++) {
            ResultSet rows = select.executeQuery();
            for (int row = 0; row < 2; row++) {
                equal(rows.next(), true);
                for (int i = 0; i < values.length; i++) {
                    equal(readLike(values[i], rows, i + 1), values[i]);
                }
            }
        }
    }

    static Object readLike(Object model, ResultSet rows, int column) throws SQLException {
        if (model instanceof Object[]) {
            return rows.getArray(column).getArray();
        }
        if (model instanceof byte[]) {
            return rows.getBytes(column);
        }
        return model instanceof String ? rows.getString(column) : rows.getObject(column, model.getClass());
    }

    static void parameters(Connection conn) throws SQLException {
        PreparedStatement statement = conn.prepareStatement("SELECT count(*), sum(level) FROM readings WHERE sensor = ? AND ts < ? AND level > ? LIMIT ?");
        for (int sensor = 0; sensor < PAST_PREPARE_THRESHOLD; sensor++) {
            statement.setString(1, "s" + sensor);
            statement.setTimestamp(2, Timestamp.valueOf("2025-01-02 00:00:00"));
            statement.setBigDecimal(3, new BigDecimal("19.9"));
            statement.setInt(4, 1);
            equal(text(statement.executeQuery(), "count", "sum"), "28 " + (595 + 7 * sensor) + ".00");
        }
    }

    static void largeResult(Connection conn) throws SQLException {
        conn.setAutoCommit(false);
        conn.setReadOnly(true);
        Statement statement = conn.createStatement();
        statement.setFetchSize(20_000);
        long count = 0, ids = 0;
        BigDecimal levels = BigDecimal.ZERO;
        for (ResultSet rows = statement.executeQuery("SELECT * FROM readings"); rows.next(); ) {
            ids += rows.getLong("id");
            levels = levels.add(rows.getBigDecimal("level"));
            if (++count == 150_000) {
                equal(query(conn, "SELECT count(*) AS v FROM kinds"), "2");
            }
        }
        conn.commit();
        equal(count + " " + ids + " " + levels, "300000 44999850000 3712500.00");
    }

    static void batches(Connection conn) throws Exception {
        conn.createStatement().execute("CREATE TABLE scratch.jdbc (id serial PRIMARY KEY, n int UNIQUE, day date)");
        PreparedStatement insert = conn.prepareStatement("INSERT INTO scratch.jdbc (n, day) VALUES (?, ?)", Statement.RETURN_GENERATED_KEYS);
        for (int n = 1; n <= 100; n++) {
            insert.setInt(1, n);
            insert.setDate(2, n % 2 == 0 ? null : Date.valueOf("2025-01-01"));
            insert.addBatch();
        }
        equal(Arrays.stream(insert.executeBatch()).sum(), 100);
        contains(text(insert.getGeneratedKeys(), "id"), "98; 99; 100");
        for (int n : new int[] {101, 1}) {
            insert.setInt(1, n);
            insert.addBatch();
        }
        fails(conn, c -> insert.executeBatch(), "23505");
        equal(conn.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY scratch.jdbc (n) FROM STDIN", new StringReader("1000\n")), 1L);
        equal(query(conn, "SELECT sum(n) || ' ' || count(day) AS v FROM scratch.jdbc"), "6050 50");
    }

    static void savepoints(Connection conn) throws Exception {
        conn.setAutoCommit(false);
        Statement statement = conn.createStatement();
        statement.execute("CREATE TEMP TABLE saved (n int)");
        Savepoint released = conn.setSavepoint();
        statement.execute("INSERT INTO saved VALUES (1)");
        conn.releaseSavepoint(released);
        Savepoint beforeMistake = conn.setSavepoint("before mistake");
        fails(conn, c -> query(c, "SELECT * FROM missing"), "42P01");
        conn.rollback(beforeMistake);
        statement.execute("INSERT INTO saved VALUES (2)");
        conn.commit();
        equal(query(conn, "SELECT sum(n) AS v FROM saved"), "3");
    }

    static String query(Connection conn, String sql) throws SQLException {
        return text(conn.createStatement().executeQuery(sql), "v");
    }

    static String text(ResultSet rows, String... columns) throws SQLException {
        List<String> lines = new ArrayList<>();
        while (rows.next()) {
            List<String> values = new ArrayList<>();
            for (String column : columns) {
                values.add(rows.getString(column));
            }
            lines.add(String.join(" ", values));
        }
        return String.join("; ", lines);
    }

    static void fails(Connection conn, Check check, String state) throws Exception {
        try {
            check.run(conn);
        } catch (SQLException failure) {
            equal(failure.getSQLState(), state);
            return;
        }
        throw new AssertionError("no error, want " + state);
    }

    static void equal(Object got, Object want) {
        if (!Objects.deepEquals(got, want)) {
            throw new AssertionError("got and want: " + Arrays.deepToString(new Object[] {got, want}));
        }
    }

    static void contains(String text, String part) {
        if (!text.contains(part)) {
            throw new AssertionError(part + " is missing from " + text);
        }
    }
}

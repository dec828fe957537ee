import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;

/** Prints the demo's fares by kind of bike, through JDBC. */
public class Fares {
    public static void main(String[] args) throws SQLException {
        String url = args.length > 0 ? args[0] : "jdbc:postgresql://127.0.0.1:5433/weft?user=weft";
        String query = "SELECT bike, count(*), round(avg(fare), 2) FROM demo_rides WHERE started_at >= ? GROUP BY bike ORDER BY bike";
        try (Connection conn = DriverManager.getConnection(url); PreparedStatement statement = conn.prepareStatement(query)) {
            // Without both of these, the driver holds a whole result in memory.
            conn.setAutoCommit(false);
            statement.setFetchSize(10_000);

            statement.setObject(1, LocalDate.of(2025, 6, 1));
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    System.out.printf("%s: %s rides, %s on average%n", rows.getString(1), rows.getLong(2), rows.getBigDecimal(3));
                }
            }
        }
    }
}

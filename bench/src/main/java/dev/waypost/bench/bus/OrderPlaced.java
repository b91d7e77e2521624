package dev.waypost.bench.bus;

import dev.waypost.bus.Message;
import java.sql.Connection;
import java.sql.SQLException;

/** The benchmarks' event, some 250 bytes of JSON, and the business row that goes with it. */
record OrderPlaced(long number, long publishedAtNanos, String note) {
    static final String TOPIC = "bench.orders";

    private static final String NOTE = "n".repeat(200);

    static void createTable(BenchTables tables) throws SQLException {
        tables.execute("create table #orders (number bigint primary key, note varchar(200))");
    }

    /** Writes the business row, and returns the event, stamped with the time after that. */
    static OrderPlaced place(Connection connection, long number) throws SQLException {
        BenchTables.execute(connection, "insert into #orders values (?, ?)", number, NOTE);
        return new OrderPlaced(number, System.nanoTime(), NOTE);
    }

    /** If {@code keys} is 0, the message has no order key. */
    Message message(int keys) {
        var message = Message.of(TOPIC, this);
        return keys == 0 ? message : message.key("customer-" + number % keys);
    }
}

package dev.waypost.examples;

import dev.waypost.bus.Bus;
import java.net.URI;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import org.h2.jdbcx.JdbcConnectionPool;

/** Publishes an event in a transaction that rolls back, and another in one that commits. Only the second arrives. */
public final class FirstBus {
    record Resigned(String account) {}

    public static void main(String[] args) throws InterruptedException {
        var broker = URI.create(args.length > 0 ? args[0] : "amqp://127.0.0.1:5672");
        var database = JdbcConnectionPool.create("jdbc:h2:mem:hr", "", "");
        var handled = new CountDownLatch(1);

        try (Bus bus = Bus.builder().broker(broker).dataSource(database).build()) {
            bus.subscribe("employees.resigned", "sso", Resigned.class, delivery -> {
                // What you write on delivery.connection() takes effect once, even if the event arrives twice.
                System.out.println("Received " + delivery.payload());
                handled.countDown();
            });
            bus.start();

            try {
                bus.inTransaction(connection -> {
                    bus.publish("employees.resigned", new Resigned("ada"));
                    throw new SQLException("ada still has a loan");
                });
            } catch (SQLException e) {
                System.out.println("Rolled back: " + e.getMessage());
            }

            bus.inTransaction(connection -> {
                // Your own writes go here, on this connection.
                bus.publish("employees.resigned", new Resigned("bob"));
            });
            handled.await();
        }
    }
}

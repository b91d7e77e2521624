package dev.waypost.examples.bus;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Message;
import dev.waypost.spring.Subscribe;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/**
 * A saga over three services: reserve the stock, then take the payment. If the payment is declined or the time runs
 * out, what has been done is compensated. The saga's state is a row, which commits with the messages that each step
 * sends.
 */
public final class OrderSaga {
    /** Every message of an order has the order's id as its key, so a service sees a command before its compensation. */
    record Order(String id, String item, int price) {
        Message on(String topic) {
            return Message.of(topic, this).key(id);
        }
    }

    enum State {
        RESERVING,
        PAYING,
        CONFIRMED,
        OUT_OF_STOCK,
        DECLINED,
        TIMED_OUT
    }

    static class Orders {
        private final JdbcTemplate jdbc;
        private final Bus bus;

        Orders(JdbcTemplate jdbc, Bus bus) {
            this.jdbc = jdbc;
            this.bus = bus;
            jdbc.execute("create table sagas (id varchar primary key, state varchar)");
        }

        @Transactional
        public String place(String item, int price, Duration timeout) {
            var order = new Order(UUID.randomUUID().toString(), item, price);
            jdbc.update("insert into sagas values (?, ?)", order.id(), State.RESERVING.name());
            bus.publish(order.on("stock.reserve"));
            bus.publish(Message.of("orders.timeout", order).id(timeoutId(order)).delay(timeout));
            return order.id();
        }

        @Subscribe(topic = "stock.reserved")
        public void reserved(Order order) {
            if (move(order, State.RESERVING, State.PAYING)) {
                bus.publish(order.on("payment.charge"));
            }
        }

        @Subscribe(topic = "stock.refused")
        public void refused(Order order) {
            if (move(order, State.RESERVING, State.OUT_OF_STOCK)) {
                bus.cancel(timeoutId(order));
            }
        }

        @Subscribe(topic = "payment.charged")
        public void charged(Order order) {
            if (move(order, State.PAYING, State.CONFIRMED)) {
                bus.cancel(timeoutId(order));
            }
        }

        @Subscribe(topic = "payment.declined")
        public void declined(Order order) {
            if (move(order, State.PAYING, State.DECLINED)) {
                bus.publish(order.on("stock.release"));
                bus.cancel(timeoutId(order));
            }
        }

        /** A step that has not answered may still succeed, so it is compensated too. */
        @Subscribe(topic = "orders.timeout")
        public void timedOut(Order order) {
            if (move(order, State.RESERVING, State.TIMED_OUT)) {
                bus.publish(order.on("stock.release"));
            } else if (move(order, State.PAYING, State.TIMED_OUT)) {
                bus.publish(order.on("payment.refund"));
                bus.publish(order.on("stock.release"));
            }
        }

        /** The row decides between an answer and the timeout: whichever comes second changes nothing. */
        private boolean move(Order order, State from, State to) {
            return jdbc.update(
                            "update sagas set state = ? where id = ? and state = ?", to.name(), order.id(), from.name())
                    == 1;
        }

        private static String timeoutId(Order order) {
            return "timeout-" + order.id();
        }

        public State stateOf(String order) {
            return State.valueOf(jdbc.queryForObject("select state from sagas where id = ?", String.class, order));
        }
    }

    static class Stock {
        private final JdbcTemplate jdbc;
        private final Bus bus;

        Stock(JdbcTemplate jdbc, Bus bus) {
            this.jdbc = jdbc;
            this.bus = bus;
            jdbc.execute("create table units (item varchar, reserved_for varchar)");
            jdbc.execute("insert into units (item) values ('kettle'), ('kettle'), ('kettle')");
        }

        @Subscribe(topic = "stock.reserve", group = "stock")
        public void reserve(Order order) {
            int reserved = jdbc.update(
                    "update units set reserved_for = ? where item = ? and reserved_for is null limit 1",
                    order.id(),
                    order.item());
            bus.publish(order.on(reserved == 1 ? "stock.reserved" : "stock.refused"));
        }

        /** Like every compensation, it does nothing if its step did nothing. */
        @Subscribe(topic = "stock.release", group = "stock")
        public void release(Order order) {
            jdbc.update("update units set reserved_for = null where reserved_for = ?", order.id());
        }

        public int free() {
            return jdbc.queryForList("select item from units where reserved_for is null")
                    .size();
        }
    }

    static class Payments {
        private static final int CARD_LIMIT = 100;

        private final JdbcTemplate jdbc;
        private final Bus bus;

        Payments(JdbcTemplate jdbc, Bus bus) {
            this.jdbc = jdbc;
            this.bus = bus;
            jdbc.execute("create table charges (id varchar primary key, amount int, refunded boolean)");
        }

        @Subscribe(topic = "payment.charge", group = "payments")
        public void charge(Order order) {
            if (order.price() > CARD_LIMIT) {
                bus.publish(order.on("payment.declined"));
            } else {
                jdbc.update("insert into charges values (?, ?, false)", order.id(), order.price());
                bus.publish(order.on("payment.charged"));
            }
        }

        @Subscribe(topic = "payment.refund", group = "payments")
        public void refund(Order order) {
            jdbc.update("update charges set refunded = true where id = ?", order.id());
        }

        public List<String> charges() {
            return jdbc.queryForList(
                    "select amount || case when refunded then ' refunded' else ' paid' end from charges order by amount",
                    String.class);
        }

        /** Stands for an outage of this service. */
        public void pause() {
            bus.monitor().pause("payments");
        }

        public void resume() {
            bus.monitor().resume("payments");
        }
    }

    public static void main(String[] args) throws InterruptedException {
        try (var services = new Services(args)) {
            var orders = services.start("orders", Orders.class);
            var stock = services.start("stock", Stock.class);
            var payments = services.start("payments", Payments.class);

            for (int price : new int[] {30, 500}) {
                String order = orders.place("kettle", price, Duration.ofMinutes(15));
                Services.await(() -> orders.stateOf(order).compareTo(State.PAYING) > 0 && stock.free() == 2);
                System.out.println("A kettle for " + price + ": " + orders.stateOf(order));
            }

            payments.pause();
            String late = orders.place("kettle", 40, Duration.ofSeconds(2));
            Services.await(() -> orders.stateOf(late) == State.TIMED_OUT);
            System.out.println("A kettle for 40, while payments are down: " + orders.stateOf(late));

            payments.resume();
            Services.await(() -> payments.charges().contains("40 refunded") && stock.free() == 2);
            System.out.println("Charges: " + payments.charges() + ", free kettles: " + stock.free());
        }
    }
}

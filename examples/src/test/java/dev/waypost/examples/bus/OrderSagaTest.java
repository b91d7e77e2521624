package dev.waypost.examples.bus;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.Bus;
import dev.waypost.bus.test.TestBus;
import dev.waypost.bus.test.spring.AutoConfigureTestBus;
import dev.waypost.examples.bus.OrderSaga.State;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.jdbc.core.JdbcTemplate;

@SpringBootTest(
        classes = {Services.Application.class, OrderSaga.Orders.class, OrderSaga.Stock.class, OrderSaga.Payments.class},
        properties = {"spring.application.name=orders", "spring.main.banner-mode=off"})
@AutoConfigureTestBus
@Execution(ExecutionMode.SAME_THREAD)
class OrderSagaTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(15);

    @Autowired
    TestBus testBus;

    @Autowired
    Bus bus;

    @Autowired
    OrderSaga.Orders orders;

    @Autowired
    OrderSaga.Stock stock;

    @Autowired
    OrderSaga.Payments payments;

    @BeforeEach
    void restock(@Autowired JdbcTemplate jdbc) {
        jdbc.update("update units set reserved_for = null");
        jdbc.update("delete from charges");
    }

    @ParameterizedTest
    @CsvSource({"kettle, 30, CONFIRMED, 2, [30 paid]", "kettle, 500, DECLINED, 3, []", "teapot, 30, OUT_OF_STOCK, 3, []"
    })
    void anAnsweredOrderOutlastsItsTimeout(String item, int price, State state, int free, String charges) {
        String order = orders.place(item, price, TIMEOUT);

        testBus.advance(TIMEOUT);

        assertThat(orders.stateOf(order)).isEqualTo(state);
        assertThat(stock.free()).isEqualTo(free);
        assertThat(payments.charges()).hasToString(charges);
    }

    @ParameterizedTest
    @CsvSource({"stock, RESERVING, []", "payments, PAYING, [30 refunded]"})
    void aStepThatSucceedsAfterTheTimeoutIsCompensated(String service, State waiting, String charges) {
        bus.monitor().pause(service);
        String order = orders.place("kettle", 30, TIMEOUT);
        testBus.awaitIdle();
        assertThat(orders.stateOf(order)).isEqualTo(waiting);

        testBus.advance(TIMEOUT);
        bus.monitor().resume(service);
        testBus.awaitIdle();

        assertThat(orders.stateOf(order)).isEqualTo(State.TIMED_OUT);
        assertThat(stock.free()).isEqualTo(3);
        assertThat(payments.charges()).hasToString(charges);
    }
}

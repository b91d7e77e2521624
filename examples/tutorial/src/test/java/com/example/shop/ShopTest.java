package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.Event;
import dev.waypost.bus.test.TestBus;
import dev.waypost.bus.test.spring.AutoConfigureTestBus;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@AutoConfigureTestBus
class ShopTest {
    @Autowired
    TestBus testBus;

    @Autowired
    Checkout checkout;

    @Autowired
    Purchases purchases;

    @Test
    void aPaidPurchaseIsShipped() {
        String id = checkout.place();
        checkout.pay(id, "Lisbon");

        testBus.awaitIdle();
        assertThat(purchases.findById(id).orElseThrow().state).isEqualTo("shipped");
    }

    @Test
    void anUnpaidPurchaseIsCancelledAfterHalfAnHour() {
        String id = checkout.place();

        testBus.advance(Duration.ofMinutes(30));
        assertThat(purchases.findById(id).orElseThrow().state).isEqualTo("cancelled");
    }

    @Test
    void shippingGivesUpAfterThreeAttempts() {
        String id = checkout.place();
        checkout.pay(id, "Atlantis");

        testBus.advance(Duration.ofMinutes(1));
        assertThat(testBus.attempts())
                .extracting(Event::kind)
                .containsExactly(Event.Kind.FAILED, Event.Kind.FAILED, Event.Kind.DEAD);
        assertThat(purchases.findById(id).orElseThrow().state).isEqualTo("paid");
    }
}

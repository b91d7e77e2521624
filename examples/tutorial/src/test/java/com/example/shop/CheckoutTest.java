package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waypost.bus.test.TestBus;
import dev.waypost.bus.test.spring.AutoConfigureTestBus;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.context.annotation.Import;

@DataJpaTest
@AutoConfigureTestBus
@Import(Checkout.class)
class CheckoutTest {
    @Test
    void payingTwicePublishesOnce(@Autowired Checkout checkout, @Autowired TestBus testBus) {
        String id = checkout.place();
        checkout.pay(id, "Lisbon");
        checkout.pay(id, "Porto");

        assertThat(testBus.published(Checkout.Paid.class)).containsExactly(new Checkout.Paid(id, "Lisbon"));
    }
}

package com.example.shop;

import dev.waypost.spring.Subscribe;
import org.springframework.stereotype.Component;

@Component
class Shipping {
    private final Purchases purchases;

    Shipping(Purchases purchases) {
        this.purchases = purchases;
    }

    @Subscribe(topic = "purchases.paid", group = "shipping", attempts = "3")
    void ship(Checkout.Paid paid) {
        purchases.findById(paid.purchase()).orElseThrow().state = "shipped";
        if ("Atlantis".equals(paid.address())) {
            throw new IllegalStateException("No carrier goes to Atlantis");
        }
    }
}

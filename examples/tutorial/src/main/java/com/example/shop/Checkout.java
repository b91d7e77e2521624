package com.example.shop;

import dev.waypost.bus.Bus;
import dev.waypost.bus.Message;
import dev.waypost.spring.Subscribe;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Checkout {
    record PaymentDue(String purchase) {}

    record Paid(String purchase, String address) {}

    private final Purchases purchases;
    private final Bus bus;

    Checkout(Purchases purchases, Bus bus) {
        this.purchases = purchases;
        this.bus = bus;
    }

    @PostMapping("/purchases")
    @Transactional
    String place() {
        var purchase = new Purchase();
        purchase.id = UUID.randomUUID().toString();
        purchases.save(purchase);
        bus.publish(Message.of("purchases.due", new PaymentDue(purchase.id)).delay(Duration.ofMinutes(30)));
        return purchase.id;
    }

    @PostMapping("/purchases/{id}/pay")
    @Transactional
    void pay(@PathVariable String id, String address) {
        if (purchases.settle(id, "paid") == 1) {
            bus.publish("purchases.paid", new Paid(id, address));
        }
    }

    @Subscribe(topic = "purchases.due")
    void cancelIfUnpaid(PaymentDue due) {
        purchases.settle(due.purchase(), "cancelled");
    }

    @GetMapping("/purchases")
    List<Purchase> list() {
        return purchases.findAll();
    }
}

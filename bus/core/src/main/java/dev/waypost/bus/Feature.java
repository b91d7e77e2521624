package dev.waypost.bus;

import dev.waypost.bus.internal.transport.BrokerFeatures;

/** What plain RabbitMQ cannot do. */
public enum Feature {
    ORDER_BY_KEY(BrokerFeatures.ORDER_BY_KEY),
    TAG_FILTER(BrokerFeatures.TAG_FILTER),
    RATE_LIMIT(BrokerFeatures.RATE_LIMIT),
    TWO_PHASE_PUBLISH(BrokerFeatures.TWO_PHASE_PUBLISH);

    private final String title;

    Feature(String title) {
        this.title = title;
    }

    String title() {
        return title;
    }
}

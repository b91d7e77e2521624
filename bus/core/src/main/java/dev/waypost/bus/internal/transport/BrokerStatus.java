package dev.waypost.bus.internal.transport;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What was last seen of a broker. The product is null until the first connection, and is kept through an outage. */
public record BrokerStatus(
        State state,
        String address,
        @Nullable String product,
        boolean waypost,
        @Nullable String problem) {
    public enum State {
        CONNECTED,
        /** The broker accepts no publishes, for lack of disk for instance. */
        BLOCKED,
        UNREACHABLE,
        LOGIN_REFUSED
    }

    public boolean connected() {
        return state == State.CONNECTED;
    }

    /** Why a feature that only Waypost has cannot be used, if that is known. */
    public Optional<String> whyUnsupported(String feature) {
        return product == null || waypost
                ? Optional.empty()
                : Optional.of(feature + " needs Waypost, but the broker at " + address + " is " + product);
    }
}

package dev.waypost.engine.feature.delay;

import dev.waypost.engine.api.message.Delay;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.routing.Route;

/** Delays a copy of a dead letter or a due message at each delayed exchange on its route. */
public final class DelayedHops {
    private final DelayedMessages delays;
    private final long maxDelayMillis;

    public DelayedHops(DelayedMessages delays, long maxDelayMillis) {
        this.delays = delays;
        this.maxDelayMillis = maxDelayMillis;
    }

    /** The address is where the message is stored; for a dead letter, where the original is. */
    public void start(VirtualHost host, Route route, Message message, long address) {
        for (Route.DelayedHop hop : route.delayedHops()) {
            delays.delayCopy(
                    message.withHeaders(Delay.withoutDelay(message.headers(), true)),
                    address,
                    hop.pendingRouteIn(host),
                    Delay.atDelayedExchange(message.headers(), maxDelayMillis));
        }
    }
}

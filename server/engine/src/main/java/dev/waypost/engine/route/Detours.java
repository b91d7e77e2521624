package dev.waypost.engine.route;

import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.topology.VirtualHost;

/** Delays a copy of a dead letter or a due message at each delayed exchange on its route. */
public final class Detours {
    private final Delays delays;
    private final long maxDelayMillis;

    public Detours(Delays delays, long maxDelayMillis) {
        this.delays = delays;
        this.maxDelayMillis = maxDelayMillis;
    }

    /** The address is where the message is stored; for a dead letter, where the original is. */
    public void start(VirtualHost host, Route route, Message message, long address) {
        for (Route.Detour detour : route.detours()) {
            delays.holdCopy(
                    message.withHeaders(Delay.spent(message.headers(), true)),
                    address,
                    detour.holdIn(host),
                    Delay.atDelayedExchange(message.headers(), maxDelayMillis));
        }
    }
}

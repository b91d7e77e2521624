package dev.waypost.engine.route;

import dev.waypost.engine.delay.Delay;
import dev.waypost.engine.delay.Delays;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.topology.VirtualHost;

/** Has a message that the broker itself routes wait at the delayed exchanges on its way. */
public final class Detours {
    private final Delays delays;
    private final long maxDelayMillis;

    public Detours(Delays delays, long maxDelayMillis) {
        this.delays = delays;
        this.maxDelayMillis = maxDelayMillis;
    }

    /** The message is that which is stored at the address, or its dead letter. */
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

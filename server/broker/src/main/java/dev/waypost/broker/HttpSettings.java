package dev.waypost.broker;

import dev.waypost.broker.tls.TlsSettings;
import dev.waypost.broker.webhook.AllowListEntry;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link HttpPlugin} is started with.
 *
 * @param address null to serve no HTTP
 * @param metricsAddress where metrics are served without a login, if anywhere
 * @param definitions a file to import before any client is accepted
 * @param webhookDestinations what webhooks may post to
 */
public record HttpSettings(
        @Nullable InetSocketAddress address,
        @Nullable InetSocketAddress metricsAddress,
        @Nullable Path definitions,
        @Nullable TlsSettings tls,
        List<AllowListEntry> webhookDestinations,
        Duration webhookTimeout,
        int maxRequestBytes) {
    HttpSettings at(@Nullable InetSocketAddress httpAt, @Nullable InetSocketAddress metricsAt) {
        return new HttpSettings(
                httpAt, metricsAt, definitions, tls, webhookDestinations, webhookTimeout, maxRequestBytes);
    }

    public boolean isWanted() {
        return address != null || metricsAddress != null || !webhookDestinations.isEmpty();
    }
}

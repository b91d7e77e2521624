package dev.waypost.broker.cluster;

import static java.util.Objects.requireNonNullElse;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a node is reached. The host is looked up anew for each connection. */
public record NodeAddress(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:([\\w.-]{1,253})|\\[([\\w:.%]{2,64})]):(\\d{1,5})");

    /** Reads {@code HOST:PORT}, with an IPv6 address in brackets. */
    public static NodeAddress parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("an address must be HOST:PORT, with a port from 1 to 65535");
        }
        return new NodeAddress(requireNonNullElse(parts.group(1), parts.group(2)), port);
    }

    /** Blocks for the DNS look-up. The result is unresolved if that fails. */
    public InetSocketAddress resolve() {
        return new InetSocketAddress(host, port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}

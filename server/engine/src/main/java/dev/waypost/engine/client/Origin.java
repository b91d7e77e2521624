package dev.waypost.engine.client;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.field.Wire;
import org.jspecify.annotations.Nullable;

/**
 * Where a connection comes from, for operators to see.
 *
 * @param mechanism how it logged in
 * @param properties the client properties that it sent
 */
public record Origin(
        String protocol,
        String peerHost,
        int peerPort,
        String host,
        int port,
        boolean tls,
        String mechanism,
        int heartbeatSeconds,
        FieldTable properties) {
    /** The client property, a boolean, with which a tool says that it only looks at messages or moves them. */
    public static final String INSPECTOR = "waypost.inspector";

    private static final String NAME = "connection_name";

    /** A client without a socket of its own, such as a webhook. */
    public static Origin inProcess(String protocol, String name) {
        return new Origin(protocol, "", 0, "", 0, false, "", 0, FieldTable.EMPTY.with(NAME, name));
    }

    /** The name that the client gave its connection. */
    public @Nullable String givenName() {
        return properties.text(NAME);
    }

    /**
     * Whether this is an application that processes messages, so that a message could be the reason why it closes. The
     * broker's in-process clients report each failure explicitly.
     */
    public boolean isWorker() {
        return !peerHost.isEmpty() && !isInspector();
    }

    /** Whether it is a tool that looks at messages, and does not work on them. */
    public boolean isInspector() {
        return Arguments.accepted(properties).flag(INSPECTOR);
    }

    /** How a message's history names the connection. */
    public String label() {
        String given = givenName();
        String address = peerHost.isEmpty() ? protocol : peerHost + ":" + peerPort;
        return given == null ? address : "%s (%s)".formatted(Wire.cut(given, Wire.MAX_SHORT_BYTES), address);
    }
}

package dev.waypost.engine.api.client;

import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * Where a connection comes from, for operators to see.
 *
 * @param mechanism how it logged in
 * @param properties the client properties that it sent
 */
public record ConnectionOrigin(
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
    public static ConnectionOrigin inProcess(String protocol, String name) {
        return new ConnectionOrigin(protocol, "", 0, "", 0, false, "", 0, FieldTable.EMPTY.with(NAME, name));
    }

    public static ConnectionOrigin read(Decoder in) {
        return new ConnectionOrigin(
                in.text(),
                in.text(),
                in.smallNumber(),
                in.text(),
                in.smallNumber(),
                in.flag(),
                in.text(),
                in.smallNumber(),
                FieldTable.ofChecked(in.bytes()));
    }

    public void writeTo(Encoder out) {
        out.text(protocol)
                .text(peerHost)
                .number(peerPort)
                .text(host)
                .number(port)
                .flag(tls);
        out.text(mechanism).number(heartbeatSeconds).bytes(properties.bytes());
    }

    /** The name that the client gave its connection. */
    public @Nullable String clientProvidedName() {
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
        return ArgumentReader.lenient(properties).flag(INSPECTOR);
    }

    /** How a message's history names the connection. */
    public String label() {
        String given = clientProvidedName();
        String address = peerHost.isEmpty() ? protocol : peerHost + ":" + peerPort;
        return given == null
                ? address
                : "%s (%s)".formatted(WireStrings.truncate(given, WireStrings.MAX_SHORT_BYTES), address);
    }
}

package dev.waypost.amqp.connection;

import dev.waypost.engine.api.refusal.Refusal;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs why a connection or its channel is closed. Line breaks in a client's text are replaced, so that it cannot forge
 * a log line.
 */
final class ConnectionLog {
    private static final Logger LOG = LoggerFactory.getLogger(AmqpConnection.class);
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    private static final byte TLS_HANDSHAKE = 22;

    private final String client;

    ConnectionLog(InetSocketAddress client) {
        this.client = client.getAddress().getHostAddress() + ":" + client.getPort();
    }

    void closing(String reason) {
        LOG.warn("closing the connection from {}: {}", client, printable(reason));
    }

    void wrongHeader(byte[] header) {
        closing(
                header[0] == TLS_HANDSHAKE
                        ? "it speaks TLS, and the broker has no tls-certificate"
                        : "its protocol header " + HexFormat.of().formatHex(header) + " is not that of AMQP 0-9-1");
    }

    void closingChannel(int channel, Refusal refusal) {
        LOG.warn("closing channel {} of the connection from {}: {}", channel, client, printable(refusal.replyText()));
    }

    void failed(Throwable cause) {
        // Netty wraps what its TLS decoder throws.
        if (cause.getCause() instanceof NotSslRecordException) {
            closing("it does not speak TLS, and this port does");
        } else if (cause.getCause() instanceof SSLException refused) {
            closing("TLS failed: " + refused.getMessage());
        } else if (cause instanceof IOException) {
            LOG.debug("the connection from {} broke", client, cause);
        } else {
            LOG.error("the connection from {} failed", client, cause);
        }
    }

    private static String printable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll("?");
    }
}

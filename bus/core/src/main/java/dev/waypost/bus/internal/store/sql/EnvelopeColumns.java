package dev.waypost.bus.internal.store.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.bus.internal.transport.Envelope;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** How an envelope is kept in the columns {@code message_id, topic, attributes, payload}. */
public final class EnvelopeColumns {
    private static final int MAX_NAME_LENGTH = 255;

    private EnvelopeColumns() {}

    /** Binds the four columns, from this parameter on. */
    public static void bind(PreparedStatement statement, int first, Envelope envelope) throws SQLException {
        statement.setString(first, name(envelope.id()));
        statement.setString(first + 1, name(envelope.topic()));
        statement.setString(first + 2, encode(envelope.headers()));
        statement.setBytes(first + 3, envelope.body());
    }

    public static Envelope read(ResultSet row) throws SQLException {
        return read(row, row.getBytes("payload"));
    }

    /** For a query that leaves the payload out. */
    public static Envelope readHeaders(ResultSet row) throws SQLException {
        return read(row, new byte[0]);
    }

    private static Envelope read(ResultSet row, byte[] body) throws SQLException {
        var headers = new HashMap<String, String>();
        for (String pair : row.getString("attributes").split("&", -1)) {
            int equals = pair.indexOf('=');
            if (equals >= 0) {
                headers.put(
                        URLDecoder.decode(pair.substring(0, equals), UTF_8),
                        URLDecoder.decode(pair.substring(equals + 1), UTF_8));
            }
        }
        return new Envelope(row.getString("message_id"), row.getString("topic"), headers, body);
    }

    /** PostgreSQL takes no NUL in text, and another publisher's message may hold one anywhere. */
    public static String text(String text) {
        return text.replace('\0', '\uFFFD');
    }

    static String name(String name) {
        return text(name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH)));
    }

    public static String encode(Map<String, String> headers) {
        var encoded = new java.util.StringJoiner("&");
        headers.forEach(
                (name, value) -> encoded.add(URLEncoder.encode(name, UTF_8) + "=" + URLEncoder.encode(value, UTF_8)));
        return encoded.toString();
    }
}

package dev.waypost.http.route;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.waypost.http.json.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A route's answer. */
public record Reply(int status, Map<String, String> headers, Body body) {
    public static final Reply CREATED = new Reply(201, Map.of(), new Bytes(ByteBuffer.allocate(0)));
    public static final Reply NO_CONTENT = new Reply(204, Map.of(), new Bytes(ByteBuffer.allocate(0)));

    /** The server adds these headers to every reply. */
    public static final Map<String, String> STANDARD_HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'; "
                            + "require-trusted-types-for 'script'; trusted-types lit-html",
            "X-Content-Type-Options", "nosniff",
            "X-Frame-Options", "DENY",
            "Referrer-Policy", "same-origin",
            "Cross-Origin-Resource-Policy", "same-origin",
            "Cache-Control", "no-store");

    public sealed interface Body {}

    public record Bytes(ByteBuffer content) implements Body {}

    /** A body that another node holds. Each part is asked for once the client has taken the one before. */
    public record Relayed(int sizeBytes, ByteBuffer firstPart, Supplier<CompletableFuture<byte[]>> nextPart)
            implements Body {}

    /** Serialized by a worker, whichever thread made the reply. */
    public record JsonTree(JsonNode json) implements Body {}

    /**
     * Writes a body of any length, on a thread that it may block. Writes wait for a slow client, and fail once it has
     * disconnected. If this throws, the connection is aborted, so that a client cannot take a part for the whole.
     */
    public non-sealed interface Streamed extends Body {
        void writeTo(OutputStream out) throws IOException;
    }

    public static Reply json(JsonNode json) {
        return json(200, json);
    }

    public static Reply json(int status, JsonNode json) {
        return new Reply(status, Map.of("Content-Type", "application/json"), new JsonTree(json));
    }

    public static Reply bytes(String contentType, byte[] content) {
        return new Reply(200, Map.of("Content-Type", contentType), new Bytes(ByteBuffer.wrap(content)));
    }

    public static Reply stream(String contentType, Streamed writer) {
        return new Reply(200, Map.of("Content-Type", contentType), writer);
    }

    /** For a PUT: 201 if the resource is new, 204 if it existed. */
    public static Reply saved(boolean isNew) {
        return isNew ? CREATED : NO_CONTENT;
    }

    /** Percent-encodes one segment of a path. */
    public static String percentEncode(String segment) {
        return percentEncode(segment.getBytes(UTF_8));
    }

    public static String percentEncode(byte[] bytes) {
        return URLEncoder.encode(new String(bytes, ISO_8859_1), ISO_8859_1)
                .replace("+", "%20")
                .replace("*", "%2A");
    }

    /** Serializes a JSON tree, so that the memory which the tree refers to can be released. */
    public Reply serialized() {
        return body instanceof JsonTree tree
                ? new Reply(status, headers, new Bytes(ByteBuffer.wrap(Json.bytes(tree.json()))))
                : this;
    }

    public Reply withStatus(int other) {
        return new Reply(other, headers, body);
    }

    public Reply withHeader(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(headers);
        more.put(name, value);
        return new Reply(status, more, body);
    }

    /** Makes a browser save the body as a file. The name is escaped, and so may be a user's text. */
    public Reply asDownload(String fileName) {
        return withHeader("Content-Disposition", "attachment; filename*=UTF-8''" + percentEncode(fileName));
    }
}

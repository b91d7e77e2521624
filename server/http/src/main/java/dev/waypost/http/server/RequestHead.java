package dev.waypost.http.server;

import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a request has apart from its body, once it has matched a route.
 *
 * @param id random, and the same if the request is sent to a second leader
 * @param headers by name, in any letter case
 */
public record RequestHead(
        String id,
        InetSocketAddress client,
        String rawPath,
        Map<String, String> pathValues,
        List<Map.Entry<String, String>> queryValues,
        Map<String, String> headers) {

    /** Joins the values of a repeated header by commas. */
    public static Map<String, String> headersOf(Iterable<Map.Entry<String, String>> lines) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        lines.forEach(line -> headers.merge(line.getKey(), line.getValue(), (first, next) -> first + ", " + next));
        return Collections.unmodifiableMap(headers);
    }
}

package dev.waypost.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.cli.terminal.CommandFailure;
import java.net.URLEncoder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The path and query of an API request. Names are added only through methods that encode them. */
public record ApiRoute(String path, String query) {
    /** Fills each {@code {}} of a pattern, such as {@code queues/{}/{}}, with a name. */
    public static ApiRoute of(String pattern, String... names) {
        Object[] segments = Arrays.stream(names).map(ApiRoute::segment).toArray();
        return new ApiRoute("/api/" + pattern.replace("{}", "%s").formatted(segments), "");
    }

    /** Adds a parameter, unless its value is null. */
    public ApiRoute with(String name, @Nullable Object value) {
        return value == null
                ? this
                : new ApiRoute(path, query + (query.isEmpty() ? "?" : "&") + name + "=" + encode(value.toString()));
    }

    private static String segment(String name) {
        // A server resolves dot segments, encoded or not, and so would act on another resource.
        if (name.matches("\\.{0,2}")) {
            throw CommandFailure.usage("the name '" + name + "' cannot be used over HTTP");
        }
        return encode(name);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}

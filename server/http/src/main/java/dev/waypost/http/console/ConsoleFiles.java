package dev.waypost.http.console;

import static dev.waypost.http.route.AccessLevel.ANYONE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** Serves this package's resource folder, and under {@code lit/} the lit-html library. */
public final class ConsoleFiles {
    private static final String LIBRARY = "/META-INF/resources/webjars/lit-html/3.3.1/";
    private static final Pattern NAME = Pattern.compile("([\\w-]+/)*[\\w-]+(\\.\\w+)+");
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml");

    private ConsoleFiles() {}

    public static List<HttpRoute> routes() {
        return List.of(
                route("/", "The console", "text/html").to(call -> serve("index.html")),
                route("/console/{rest}", "A file of the console", "*/*").to(call -> serve(call.path(HttpRoute.REST))));
    }

    private static HttpRoute.Builder route(String path, String summary, String type) {
        return HttpRoute.get(path, ANYONE, summary)
                .produces(type)
                .with(HttpRoute.Trait.LENIENT, HttpRoute.Trait.ON_NODE);
    }

    private static CompletableFuture<Reply> serve(String name) {
        String type = TYPES.get(name.substring(name.lastIndexOf('.') + 1));
        String resource = name.replaceFirst("^lit/", LIBRARY);
        try (InputStream file =
                NAME.matcher(name).matches() ? ConsoleFiles.class.getResourceAsStream(resource) : null) {
            if (file == null || type == null) {
                throw HttpError.notFound("the console has no such file");
            }
            return completedFuture(Reply.bytes(type, file.readAllBytes()));
        } catch (IOException unreadable) {
            return failedFuture(unreadable);
        }
    }
}

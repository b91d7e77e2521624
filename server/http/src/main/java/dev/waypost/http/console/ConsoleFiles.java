package dev.waypost.http.console;

import static dev.waypost.http.route.AccessLevel.ANYONE;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.waypost.broker.HttpPlugin.StaticFile;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Serves this package's resource folder, and under {@code lit/} the lit-html library. */
public final class ConsoleFiles {
    private static final String FOLDER = "/console/";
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
                route("/", "The console", "text/html").to(call -> serve("/")),
                route(FOLDER + "{rest}", "A file of the console", "*/*")
                        .to(call -> serve(FOLDER + call.path(HttpRoute.REST))));
    }

    /** Null if the path is not a file of the console. */
    public static @Nullable StaticFile find(String path) throws IOException {
        if (path.equals("/")) {
            return read("index.html");
        }
        return path.startsWith(FOLDER) ? read(path.substring(FOLDER.length())) : null;
    }

    private static HttpRoute.Builder route(String path, String summary, String type) {
        return HttpRoute.get(path, ANYONE, summary).produces(type).with(HttpRoute.Trait.LENIENT);
    }

    private static CompletableFuture<Reply> serve(String path) {
        try {
            StaticFile file = find(path);
            if (file == null) {
                throw HttpError.notFound("the console has no such file");
            }
            return completedFuture(Reply.bytes(file.type(), WireStrings.copy(file.content())));
        } catch (IOException unreadable) {
            return failedFuture(unreadable);
        }
    }

    private static @Nullable StaticFile read(String name) throws IOException {
        String type = TYPES.get(name.substring(name.lastIndexOf('.') + 1));
        String resource = name.replaceFirst("^lit/", LIBRARY);
        try (InputStream file =
                NAME.matcher(name).matches() ? ConsoleFiles.class.getResourceAsStream(resource) : null) {
            return file == null || type == null
                    ? null
                    : new StaticFile(type, Reply.STANDARD_HEADERS, ByteBuffer.wrap(file.readAllBytes()));
        }
    }
}

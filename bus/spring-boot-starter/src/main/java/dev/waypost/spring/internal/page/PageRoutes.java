package dev.waypost.spring.internal.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waypost.bus.BusException;
import dev.waypost.bus.Monitor;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.support.RequestDataValueProcessor;

/** Answers the page's requests: GET lists, and POST retries, discards, pauses or resumes. */
public final class PageRoutes {
    private static final int SHORT_LIST_SIZE = 50;
    private static final int LONG_LIST_SIZE = 500;

    private final Monitor monitor;
    private final @Nullable RequestDataValueProcessor forms;

    /** The processor is how Spring Security adds its token to a form. */
    public PageRoutes(Monitor monitor, @Nullable RequestDataValueProcessor forms) {
        this.monitor = monitor;
        this.forms = forms;
    }

    public RouterFunction<ServerResponse> at(String path) {
        if (!path.matches("(/[\\w.~-]+)+")) {
            throw new BusException("waypost.bus.page.path must be a plain path such as /admin/bus, not '" + path + "'");
        }
        LoggerFactory.getLogger(PageRoutes.class)
                .info("The bus's page is at {}, for whoever the application's security lets through", path);
        return RouterFunctions.route()
                .GET(path, this::list)
                .POST(path, this::act)
                .onError(
                        BusException.class,
                        (failure, request) -> problem(HttpStatus.SERVICE_UNAVAILABLE, failure.getMessage()))
                .build();
    }

    private ServerResponse list(ServerRequest request) {
        var tab = request.param("list").map(Tab::named).orElse(Optional.of(Tab.SUBSCRIPTIONS));
        if (tab.isEmpty()) {
            return problem(HttpStatus.NOT_FOUND, "There is no such list.");
        }
        var view = new TabRenderer(monitor, tab.get(), text(request), hiddenFields(request));
        var content = request.param("more").isPresent()
                ? view.render(LONG_LIST_SIZE, false)
                : view.render(SHORT_LIST_SIZE, true);
        var notice = Html.each(
                List.of("retried", "discarded"),
                action -> request.param(action)
                        .filter(count -> count.matches("[0-9]{1,9}"))
                        .map(count -> PageLayout.resultNotice(action, Integer.parseInt(count)))
                        .orElse(Html.NOTHING));
        return respond(HttpStatus.OK, PageLayout.page(monitor, tab.get(), notice, content));
    }

    private static String text(ServerRequest request) {
        return request.param("q").orElse("").strip();
    }

    private ServerResponse act(ServerRequest request) {
        if (isCrossSite(request)) {
            return problem(
                    HttpStatus.FORBIDDEN,
                    "Refused: the request came from another site, or a proxy has changed its Host header.");
        }
        var toPause = request.param("pause");
        var toResume = request.param("resume");
        if (toPause.isEmpty() && toResume.isEmpty()) {
            return actOnMessages(request);
        }
        try {
            toPause.ifPresent(monitor::pause);
            toResume.ifPresent(monitor::resume);
        } catch (IllegalArgumentException unknown) {
            return problem(HttpStatus.NOT_FOUND, unknown.getMessage());
        }
        return ServerResponse.seeOther(URI.create(Tab.SUBSCRIPTIONS.link())).build();
    }

    private ServerResponse actOnMessages(ServerRequest request) {
        var refs = request.params().getOrDefault("ref", List.of());
        if (refs.isEmpty() || refs.size() > LONG_LIST_SIZE) {
            return problem(
                    HttpStatus.BAD_REQUEST,
                    "A retry or a discard names 1 to " + LONG_LIST_SIZE + " messages in 'ref'.");
        }
        String result = request.param("discard").isPresent()
                ? "&discarded=" + monitor.discardAll(refs)
                : "&retried=" + monitor.retryAll(refs);
        var tab = request.param("list").flatMap(Tab::named).orElse(Tab.FAILED);
        return ServerResponse.seeOther(URI.create(tab.link(text(request)) + result))
                .build();
    }

    /** Works without Spring Security too. A request with neither header is not from a browser, so it is not forged. */
    private static boolean isCrossSite(ServerRequest request) {
        String site = request.headers().firstHeader("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin");
        }
        String origin = request.headers().firstHeader("Origin");
        return origin != null
                && !origin.replaceFirst("^https?://", "")
                        .equals(request.headers().firstHeader("Host"));
    }

    private Html hiddenFields(ServerRequest request) {
        var fields = forms == null ? null : forms.getExtraHiddenFields(request.servletRequest());
        return Html.each(
                requireNonNullElse(fields, Map.<String, String>of()).entrySet(),
                field -> TabRenderer.hidden(field.getKey(), field.getValue()));
    }

    private static ServerResponse problem(HttpStatus status, @Nullable String text) {
        return respond(status, PageLayout.problem(text));
    }

    /** Writes to the response directly, bypassing the application's message converters. */
    private static ServerResponse respond(HttpStatus status, Html page) {
        return ServerResponse.status(status)
                .header("Content-Security-Policy", PageLayout.CONTENT_SECURITY_POLICY)
                .header("Cache-Control", "no-store")
                .header("X-Content-Type-Options", "nosniff")
                // Under an application's no-referrer, a browser would send this page's forms with no origin.
                .header("Referrer-Policy", "same-origin")
                .build((request, response) -> {
                    response.setContentType("text/html;charset=UTF-8");
                    response.getOutputStream().write(page.markup().getBytes(UTF_8));
                    return null;
                });
    }
}

package dev.waypost.spring.autoconfigure;

import dev.waypost.bus.BusException;
import dev.waypost.bus.Monitor;
import dev.waypost.bus.Search;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.lang.Nullable;

/**
 * {@code /actuator/waypost}. Many applications expose every endpoint, so it is read-only until it is given more access,
 * and never shows payloads or headers. Boot 3.5 knows an optional parameter only by Spring's own {@link Nullable}.
 */
@WebEndpoint(id = "waypost", defaultAccess = Access.READ_ONLY)
public final class BusEndpoint {
    private static final int DEFAULT_LIMIT = 100;

    private final Map<String, Monitor> monitors = new LinkedHashMap<>();

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static final class Registration {
        @Bean
        @ConditionalOnAvailableEndpoint
        BusEndpoint waypostEndpoint(BusRegistry buses) {
            return new BusEndpoint(buses.all());
        }
    }

    public record Overview(
            Monitor.BrokerState broker,
            long waiting,
            long stuck,
            long oldestSeconds,
            long failed,
            long heldKeys,
            List<Monitor.SubscriptionState> subscriptions,
            List<String> unhandledBindings) {}

    public record ListedMessage(
            String ref,
            String id,
            String topic,
            @Nullable String group,
            @Nullable String key,
            String time,
            int sendAttempts,
            @Nullable String error,
            boolean holdsKey) {
        ListedMessage(Monitor.Entry it) {
            this(
                    it.ref(),
                    it.id(),
                    it.topic(),
                    it.group(),
                    it.key(),
                    it.time().toString(),
                    it.attempts(),
                    it.error(),
                    it.holdsKey());
        }
    }

    private BusEndpoint(List<BusRegistry.ConfiguredBus> buses) {
        buses.forEach(it -> monitors.put(
                it.name().equals(BusRegistry.MAIN) ? "main" : it.name(),
                it.bus().monitor()));
    }

    @ReadOperation
    public WebEndpointResponse<Object> overview() {
        return respond(() -> {
            var buses = new LinkedHashMap<String, Overview>();
            monitors.forEach((name, monitor) -> buses.put(name, overviewOf(monitor)));
            return Map.of("buses", buses);
        });
    }

    private static Overview overviewOf(Monitor monitor) {
        var backlog = monitor.backlog();
        return new Overview(
                monitor.broker(),
                backlog.waiting(),
                backlog.stuck(),
                backlog.oldest().toSeconds(),
                backlog.failed(),
                backlog.heldKeys(),
                monitor.subscriptions(),
                monitor.unhandledBindings().stream().map(Object::toString).toList());
    }

    @ReadOperation
    public WebEndpointResponse<Object> search(
            @Selector String name,
            @Nullable String bus,
            @Nullable String id,
            @Nullable String topic,
            @Nullable String group,
            @Nullable String key,
            @Nullable String text,
            @Nullable String from,
            @Nullable String before,
            @Nullable Integer limit) {
        return respond(() -> {
            var search = list(name);
            search = id == null ? search : search.id(id);
            search = topic == null ? search : search.topic(topic);
            search = group == null ? search : search.group(group);
            search = key == null ? search : search.key(key);
            search = text == null ? search : search.text(text);
            search = from == null ? search : search.from(time("from", from));
            search = before == null ? search : search.before(time("before", before));
            var found = monitor(bus).search(search, limit == null ? DEFAULT_LIMIT : limit);
            return Map.of("messages", found.stream().map(ListedMessage::new).toList());
        });
    }

    private static Search list(String name) {
        return switch (name) {
            case "failed" -> Search.failed();
            case "stuck" -> Search.stuck();
            case "waiting" -> Search.waiting();
            case "sent" -> Search.sent();
            case "handled" -> Search.handled();
            default ->
                throw new IllegalArgumentException(
                        "There is no list '" + name + "', only failed, stuck, waiting, sent and handled");
        };
    }

    private static Instant time(String parameter, String text) {
        try {
            return Instant.ofEpochMilli(Instant.parse(text).toEpochMilli());
        } catch (DateTimeParseException | ArithmeticException e) {
            throw new IllegalArgumentException(
                    "'" + parameter + "' is a time such as 2030-01-31T12:00:00Z, not '" + text + "'", e);
        }
    }

    /** An action names its messages one by one, so that no mistyped filter can discard them all. */
    @WriteOperation
    public WebEndpointResponse<Object> act(
            @Selector String name, @Nullable String bus, @Nullable String refs, @Nullable String subscription) {
        return respond(() -> {
            var monitor = monitor(bus);
            var done = switch (name) {
                case "retry" -> Map.of("retried", monitor.retryAll(split(refs)));
                case "discard" -> Map.of("discarded", monitor.discardAll(split(refs)));
                case "pause" -> {
                    monitor.pause(required("subscription", subscription));
                    yield Map.of("paused", required("subscription", subscription));
                }
                case "resume" -> {
                    monitor.resume(required("subscription", subscription));
                    yield Map.of("resumed", required("subscription", subscription));
                }
                default ->
                    throw new IllegalArgumentException(
                            "There is no action '" + name + "', only retry, discard, pause and resume");
            };
            LoggerFactory.getLogger(BusEndpoint.class).info("Through the Actuator endpoint: {}", done);
            return done;
        });
    }

    private static List<String> split(@Nullable String refs) {
        return List.of(required("refs", refs).split("\\s*,\\s*", -1));
    }

    private static String required(String parameter, @Nullable String value) {
        return WaypostAutoConfiguration.nonBlank(value)
                .orElseThrow(() -> new IllegalArgumentException("This action needs '" + parameter + "'"));
    }

    private Monitor monitor(@Nullable String bus) {
        var monitor = monitors.get(bus == null ? "main" : bus);
        if (monitor == null) {
            throw new IllegalArgumentException("There is no bus '" + bus + "', only " + monitors.keySet());
        }
        return monitor;
    }

    /** Boot would leave the reason out of an exception's response. */
    private static WebEndpointResponse<Object> respond(Supplier<Object> work) {
        try {
            return new WebEndpointResponse<>(work.get());
        } catch (IllegalArgumentException e) {
            return problem(e, WebEndpointResponse.STATUS_BAD_REQUEST);
        } catch (BusException e) {
            return problem(e, WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE);
        }
    }

    private static WebEndpointResponse<Object> problem(Exception cause, int status) {
        return new WebEndpointResponse<>(Map.of("error", String.valueOf(cause.getMessage())), status);
    }
}

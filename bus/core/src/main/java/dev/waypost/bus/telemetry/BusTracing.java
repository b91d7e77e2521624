package dev.waypost.bus.telemetry;

import dev.waypost.bus.Delivery;
import dev.waypost.bus.Event;
import dev.waypost.bus.Interceptor;
import dev.waypost.bus.Message;
import dev.waypost.bus.RetryLater;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Continues the publisher's trace through the outbox to each handler, with spans {@code create}, {@code send} and
 * {@code process}. Add it as the first interceptor.
 */
@SuppressWarnings("try") // A scope is only there to be closed.
public final class BusTracing implements Interceptor {
    private static final TextMapGetter<Map<String, String>> HEADERS = new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // Abstract in the versions that applications bring.
        public Iterable<String> keys(Map<String, String> headers) {
            return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, String> headers, String name) {
            return headers == null ? null : headers.get(name);
        }
    };

    private static final int MAX_FAILING_MESSAGES = 10_000;

    /** The last failure of each message that is still to be sent, least recently tried first. */
    private final Map<List<String>, String> sendFailures =
            Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
                @Override
                protected boolean removeEldestEntry(Map.Entry<List<String>, String> eldest) {
                    return size() > MAX_FAILING_MESSAGES;
                }
            });

    private final Tracer tracer;
    private final TextMapPropagator propagator;

    /** Messages carry {@code traceparent}, and whatever the application's propagators add. */
    public BusTracing(OpenTelemetry openTelemetry) {
        this.tracer = openTelemetry.getTracer("dev.waypost.bus");
        this.propagator = TextMapPropagator.composite(
                W3CTraceContextPropagator.getInstance(),
                openTelemetry.getPropagators().getTextMapPropagator());
    }

    @Override
    public void publish(Message message, Consumer<Message> next) {
        if (Span.fromContext(creationOf(message.headers())).getSpanContext().isValid()) {
            // The conventions leave a creation context of the application's own as it is.
            next.accept(message);
            return;
        }
        var span = span("create", SpanKind.PRODUCER, message.topic(), String.valueOf(message.id()))
                .startSpan();
        try (var unused = span.makeCurrent()) {
            var headers = new HashMap<String, String>();
            propagator.inject(Context.current(), headers, (carrier, name, value) -> headers.put(name, value));
            var traced = message;
            for (var header : headers.entrySet()) {
                traced = traced.header(header.getKey(), header.getValue());
            }
            next.accept(traced);
        } catch (RuntimeException | Error e) {
            fail(span, e);
            throw e;
        } finally {
            span.end();
        }
    }

    /**
     * A failure that repeats the message's last one has no span, since a message that waits for days would have
     * thousands.
     */
    @Override
    public void observe(Event event) {
        if (event.group() != null) {
            return;
        }
        var message = List.of(event.id(), event.topic());
        String error = event.error();
        if (error == null) {
            sendFailures.remove(message);
        } else if (error.equals(sendFailures.put(message, error))) {
            return;
        }
        var span = linkedTo(creationOf(event.headers()), span("send", SpanKind.CLIENT, event.topic(), event.id()))
                .setStartTimestamp(Instant.now().minus(event.took()));
        var send = withServer(event.server(), span).startSpan();
        if (error != null) {
            send.setStatus(StatusCode.ERROR, error)
                    .setAttribute("error.type", event.kind().name().toLowerCase(Locale.ROOT));
        }
        send.end();
    }

    /** Messages of any traces share a batch, each with a span of its own. */
    @Override
    public Object batchContext(Delivery<?> delivery) {
        return this;
    }

    @Override
    public void handle(Delivery<?> delivery, Next next) throws Exception {
        var creation = creationOf(delivery.headers());
        var span = withServer(
                        delivery.server(),
                        linkedTo(creation, span("process", SpanKind.CONSUMER, delivery.topic(), delivery.id())))
                .setAttribute("messaging.message.conversation_id", delivery.correlationId())
                .setAttribute("messaging.consumer.group.name", delivery.group())
                .startSpan();
        try (var unused = creation.with(span).makeCurrent()) {
            next.proceed();
        } catch (RetryLater e) {
            span.addEvent("postponed");
            throw e;
        } catch (Exception | Error e) {
            fail(span, e);
            throw e;
        } finally {
            span.end();
        }
    }

    private Context creationOf(Map<String, String> headers) {
        return propagator.extract(Context.root(), headers, HEADERS);
    }

    private static SpanBuilder linkedTo(Context creation, SpanBuilder span) {
        return span.setParent(creation).addLink(Span.fromContext(creation).getSpanContext());
    }

    private static SpanBuilder withServer(@Nullable String server, SpanBuilder span) {
        if (server == null) {
            return span;
        }
        int colon = server.lastIndexOf(':');
        return span.setAttribute(
                        "server.address",
                        server.substring(0, colon).replace("[", "").replace("]", ""))
                .setAttribute("server.port", Long.parseLong(server.substring(colon + 1)));
    }

    private SpanBuilder span(String operation, SpanKind kind, String topic, String id) {
        return tracer.spanBuilder(operation + " " + topic)
                .setSpanKind(kind)
                .setAttribute("messaging.system", "waypost")
                .setAttribute("messaging.operation.name", operation)
                .setAttribute("messaging.operation.type", operation)
                .setAttribute("messaging.destination.name", topic)
                .setAttribute("messaging.message.id", id);
    }

    private static void fail(Span span, Throwable error) {
        span.recordException(error)
                .setStatus(StatusCode.ERROR)
                .setAttribute("error.type", error.getClass().getName());
    }
}

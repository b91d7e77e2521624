package dev.waypost.http.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.broker.webhook.WebhookUrl;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The HTTP client of one webhook, with its own connections. It follows no redirect, and verifies certificates. */
final class WebhookClient implements AutoCloseable {
    /** Below the five seconds after which several servers drop an idle connection, which would fail a message. */
    private static final int KEEP_ALIVE_SECONDS = 3;

    private static final int QUOTED_BYTES = 512;
    private static final int MAX_ANSWER_BYTES = 64 << 10;

    private final Vertx vertx;
    private final Context loop;
    private final WebhookUrl destination;
    private final long timeoutMillis;
    private final HttpClient client;

    WebhookClient(Vertx vertx, WebhookUrl destination, int connections, Duration timeout) {
        this.vertx = vertx;
        this.loop = vertx.getOrCreateContext();
        this.destination = destination;
        this.timeoutMillis = timeout.toMillis();
        this.client = vertx.createHttpClient(
                new HttpClientOptions().setKeepAliveTimeout(KEEP_ALIVE_SECONDS).setConnectTimeout((int) timeoutMillis),
                new PoolOptions().setHttp1MaxSize(connections));
    }

    /** Completes within the timeout: with the failure, or empty if the status was 2xx. */
    CompletableFuture<Optional<WebhookFailure>> send(WebhookRequest post) {
        Attempt attempt = new Attempt();
        loop.runOnContext(nothing -> attempt.begin(post));
        return attempt.outcome;
    }

    @Override
    public void close() {
        client.close();
    }

    /** Owned by the event loop. */
    private final class Attempt {
        final CompletableFuture<Optional<WebhookFailure>> outcome = new CompletableFuture<>();
        private final Buffer quoted = Buffer.buffer();
        private @Nullable HttpClientRequest request;
        private int status = WebhookFailure.NO_ANSWER;
        private long retryAfterMillis;
        private long answerBytes;
        private long timer;

        void begin(WebhookRequest post) {
            timer = vertx.setTimer(
                    timeoutMillis, late -> abort("no answer within %d ms (webhook-timeout)".formatted(timeoutMillis)));
            RequestOptions options = new RequestOptions()
                    .setMethod(HttpMethod.POST)
                    .setSsl(destination.secure())
                    .setHost(destination.host())
                    .setPort(destination.port())
                    .setURI(destination.target())
                    .setFollowRedirects(false)
                    .setConnectTimeout(timeoutMillis);
            post.headers().forEach(options::putHeader);
            client.request(options).onComplete(connected -> write(connected, post), this::failed);
        }

        private void write(HttpClientRequest connected, WebhookRequest post) {
            request = connected.exceptionHandler(this::failed);
            if (outcome.isDone()) {
                connected.reset();
            } else {
                connected.send(Buffer.buffer(post.body().array())).onComplete(this::read, this::failed);
            }
        }

        private void read(HttpClientResponse response) {
            status = response.statusCode();
            retryAfterMillis =
                    WebhookFailure.retryAfterMillis(response.getHeader("Retry-After"), System.currentTimeMillis());
            response.exceptionHandler(this::failed)
                    .endHandler(ended -> finish(""))
                    .handler(part -> {
                        quoted.appendBuffer(part, 0, Math.min(part.length(), QUOTED_BYTES - quoted.length()));
                        answerBytes += part.length();
                        if (answerBytes > MAX_ANSWER_BYTES) {
                            abort("");
                        }
                    });
        }

        private void failed(Throwable cause) {
            // A failed TLS handshake has its reason in its cause.
            Throwable told = cause instanceof SSLException && cause.getCause() != null ? cause.getCause() : cause;
            finish(Objects.requireNonNullElse(told.getMessage(), told.getClass().getSimpleName()));
        }

        private void abort(String reason) {
            finish(reason);
            if (request != null) {
                request.reset();
            }
        }

        /** A status that has arrived decides the outcome, even if reading the response's body then fails. */
        private void finish(String withoutStatus) {
            vertx.cancelTimer(timer);
            String text = quoted.toString(UTF_8).strip();
            String refusal = "HTTP " + status + (text.isEmpty() ? "" : ": " + text);
            WebhookFailure failure = new WebhookFailure(
                    status == WebhookFailure.NO_ANSWER ? withoutStatus : refusal, status, retryAfterMillis);
            outcome.complete(status / 100 == 2 ? Optional.empty() : Optional.of(failure));
        }
    }
}

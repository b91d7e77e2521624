package dev.waypost.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.waypost.Waypost;
import dev.waypost.cli.terminal.CommandFailure;
import dev.waypost.cli.terminal.JsonTrees;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * Calls one broker's HTTP API as one user. It is built on {@link HttpURLConnection}, which starts and ends much sooner
 * than the JDK's newer client, and can time out in the middle of a download.
 */
public final class ApiClient {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration READ_TIMEOUT = Duration.ofMinutes(2);
    private static final int PAGE_SIZE = 500;
    private static final Map<String, String> JSON = Map.of("Content-Type", "application/json");

    static {
        // Otherwise a publish whose response was lost would silently be sent again.
        System.setProperty("sun.net.http.retryPost", "false");
    }

    private final String address;
    private final String flag;
    private final String user;
    private final String authorization;
    private final @Nullable SSLSocketFactory tls;
    private volatile boolean hasAnswered;

    /** {@code flag} is the option that gave the address, for error messages. */
    ApiClient(String address, String flag, String user, String password, @Nullable SSLSocketFactory tls) {
        this.flag = flag;
        this.address = address.replaceFirst("/+$", "");
        this.user = user;
        this.authorization = "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
        this.tls = tls;
    }

    public JsonNode get(ApiRoute route) {
        return json(call("GET", route, Map.of(), null));
    }

    /** Empty if the response is 404. */
    public Optional<JsonNode> find(ApiRoute route) {
        try {
            return Optional.of(get(route));
        } catch (ApiRefusal refused) {
            if (refused.isNotFound()) {
                return Optional.empty();
            }
            throw refused;
        }
    }

    /** Every item of a list, fetched page by page. */
    public ArrayNode list(ApiRoute route) {
        ArrayNode items = JsonTrees.array();
        for (int page = 1; ; page++) {
            JsonNode answer = get(route.with("page", page).with("page_size", PAGE_SIZE));
            answer.path("items").forEach(items::add);
            if (page >= answer.path("page_count").asInt()) {
                return items;
            }
        }
    }

    public JsonNode put(ApiRoute route, JsonNode body) {
        return json(call("PUT", route, JSON, bytesOf(body)));
    }

    /** A PUT that is refused if the resource exists. */
    public void create(ApiRoute route, JsonNode body) {
        putIf("If-None-Match", route, body);
    }

    /** A PUT that is refused unless the resource exists. */
    public void update(ApiRoute route, JsonNode body) {
        putIf("If-Match", route, body);
    }

    public JsonNode post(ApiRoute route, JsonNode body) {
        return post(route, JSON, bytesOf(body));
    }

    public JsonNode post(ApiRoute route, Map<String, String> headers, byte[] body) {
        return json(call("POST", route, headers, body));
    }

    public JsonNode delete(ApiRoute route) {
        return json(call("DELETE", route, Map.of(), null));
    }

    /** A DELETE that may take long. Returns false if the broker has only accepted it, with 202. */
    public boolean deleteOrBegin(ApiRoute route) {
        try {
            return send("DELETE", route, Map.of(), null).getResponseCode() != HttpURLConnection.HTTP_ACCEPTED;
        } catch (IOException failed) {
            throw unreachable(failed);
        }
    }

    /** Streams the response to a reader. Any {@link IOException} is reported as a failed connection. */
    public <T> T download(ApiRoute route, Download<T> reader) {
        try (InputStream body = call("GET", route, Map.of(), null)) {
            return reader.read(body);
        } catch (IOException failed) {
            throw unreachable(failed);
        }
    }

    private void putIf(String condition, ApiRoute route, JsonNode body) {
        json(call("PUT", route, Map.of("Content-Type", "application/json", condition, "*"), bytesOf(body)));
    }

    private static byte[] bytesOf(JsonNode body) {
        return JsonTrees.text(body).getBytes(UTF_8);
    }

    private InputStream call(String method, ApiRoute route, Map<String, String> headers, byte @Nullable [] body) {
        try {
            return send(method, route, headers, body).getInputStream();
        } catch (IOException failed) {
            throw unreachable(failed);
        }
    }

    private HttpURLConnection send(String method, ApiRoute route, Map<String, String> headers, byte @Nullable [] body)
            throws IOException {
        HttpURLConnection call = prepare(method, route);
        headers.forEach(call::setRequestProperty);
        if (body != null) {
            call.setDoOutput(true);
            call.getOutputStream().write(body);
        }
        if (call.getResponseCode() / 100 != 2) {
            throw refusal(call);
        }
        hasAnswered = true;
        return call;
    }

    private HttpURLConnection prepare(String method, ApiRoute route) throws IOException {
        HttpURLConnection call = (HttpURLConnection)
                URI.create(address + route.path() + route.query()).toURL().openConnection();
        if (tls != null && call instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(tls);
        }
        call.setRequestMethod(method);
        call.setInstanceFollowRedirects(false);
        call.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
        call.setReadTimeout((int) READ_TIMEOUT.toMillis());
        call.setRequestProperty("Authorization", authorization);
        call.setRequestProperty("Accept", "*/*");
        call.setRequestProperty("User-Agent", "waypost/" + Waypost.version());
        return call;
    }

    private JsonNode json(InputStream body) {
        try (body) {
            return JsonTrees.parse(body.readAllBytes());
        } catch (JsonProcessingException other) {
            throw CommandFailure.of(address + " does not answer in JSON; is it a Waypost broker's HTTP port?");
        } catch (IOException failed) {
            throw unreachable(failed);
        }
    }

    private CommandFailure refusal(HttpURLConnection call) throws IOException {
        int status = call.getResponseCode();
        String reason = reasonIn(call.getErrorStream());
        if (status < 0) {
            return CommandFailure.of(address + " does not speak HTTP; is that the AMQP port?");
        }
        if (reason.isEmpty()) {
            return CommandFailure.of(
                    "%s answered with status %d, and not as Waypost's HTTP API does".formatted(address, status));
        }
        return new ApiRefusal(
                status,
                status == HttpURLConnection.HTTP_UNAUTHORIZED
                        ? "%s refuses user '%s': %s".formatted(address, user, reason)
                        : reason);
    }

    private static String reasonIn(@Nullable InputStream body) throws IOException {
        try (body) {
            return body == null ? "" : JsonTrees.field(JsonTrees.parse(body.readAllBytes()), "reason");
        } catch (JsonProcessingException other) {
            return "";
        }
    }

    private CommandFailure unreachable(IOException cause) {
        return new CommandFailure(CommandFailure.Status.UNREACHABLE, describe(cause));
    }

    private String describe(IOException cause) {
        if (cause instanceof ConnectException || cause instanceof UnknownHostException) {
            return "cannot reach %s: %s; is the broker running, and is %s right?"
                    .formatted(address, cause instanceof ConnectException ? cause.getMessage() : "no such host", flag);
        }
        if (cause instanceof SSLException && cause.getCause() instanceof CertificateException) {
            return "cannot trust %s: %s; --ca-file names the authority to trust".formatted(address, cause.getMessage());
        }
        return "the connection to %s failed: %s%s"
                .formatted(
                        address,
                        cause.getMessage(),
                        hasAnswered || cause instanceof SocketTimeoutException ? "" : hint());
    }

    /** A port that speaks another protocol, or wants a client certificate, closes the connection without a reason. */
    private String hint() {
        return address.matches("(?i)https:.*")
                ? "; does that port speak TLS, and does it want a --cert-file?"
                : "; is that the HTTP port, and does it want https://?";
    }

    public interface Download<T> {
        T read(InputStream body) throws IOException;
    }
}

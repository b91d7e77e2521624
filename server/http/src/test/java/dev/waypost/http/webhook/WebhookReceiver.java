package dev.waypost.http.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/** A server on loopback that answers each request only when its test says how. */
public final class WebhookReceiver implements AutoCloseable {
    private final BlockingQueue<Received> arrived = new LinkedBlockingQueue<>();
    private final HttpServer server;

    public record Received(String target, HttpHeaders headers, String body, HttpExchange exchange) {
        public String header(String name) {
            return headers.firstValue(name).orElse(null);
        }

        public void answer(int status) throws IOException {
            answer(status, "");
        }

        public void answer(int status, String text) throws IOException {
            byte[] bytes = text.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
            exchange.getResponseBody().write(bytes);
            exchange.close();
        }
    }

    public WebhookReceiver() throws IOException {
        this(HttpServer.create());
    }

    private WebhookReceiver(HttpServer server) throws IOException {
        this.server = server;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext(
                "/",
                exchange -> arrived.add(new Received(
                        exchange.getRequestURI().toString(),
                        HttpHeaders.of(exchange.getRequestHeaders(), (name, value) -> true),
                        new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                        exchange)));
        server.start();
    }

    public static WebhookReceiver overTls(SSLContext context) throws IOException {
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        return new WebhookReceiver(server);
    }

    public String url(String path) {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort() + path;
    }

    public Received next() throws InterruptedException {
        return requireNonNull(arrived.poll(30, TimeUnit.SECONDS), "no request came");
    }

    int unseenCount() {
        return arrived.size();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

package dev.waypost.bench.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.waypost.bench.BrokerProcess;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Map;

/** Asks a node over HTTP. A node that does not respond is an ordinary result, and no error. */
public final class NodeApi {
    private static final int NO_RESPONSE = 0;
    private static final int TIMEOUT_MILLIS = 2000;
    private static final ObjectMapper JSON = new ObjectMapper();

    private final int port;

    public NodeApi(int port) {
        this.port = port;
    }

    boolean saysReady() {
        return readiness() == HttpURLConnection.HTTP_OK;
    }

    public boolean saysNotReady() {
        return readiness() == HttpURLConnection.HTTP_UNAVAILABLE;
    }

    /** The name of the leader, or "" if there is no response. */
    public String leader() {
        return cluster().path("leader").asText();
    }

    /** The cluster's status, or a {@link MissingNode} if there is no response. */
    public JsonNode cluster() {
        try (var body = call("/api/cluster").getInputStream()) {
            return JSON.readTree(body);
        } catch (IOException silence) {
            return MissingNode.getInstance();
        }
    }

    /** Only {@link #leader} tells the outcome. */
    public void requestTransferTo(String name) {
        try {
            post("/api/cluster/transfer", Map.of("to", name));
        } catch (IOException closedOrRefused) {
            // The caller checks the outcome, and asks again.
        }
    }

    public void post(String path, Map<String, Object> body) throws IOException {
        HttpURLConnection call = call(path);
        call.setRequestProperty("Content-Type", "application/json");
        call.setDoOutput(true);
        JSON.writeValue(call.getOutputStream(), body);
        call.getInputStream().close();
    }

    private int readiness() {
        try {
            return call("/health/ready").getResponseCode();
        } catch (IOException silence) {
            return NO_RESPONSE;
        }
    }

    private HttpURLConnection call(String path) throws IOException {
        var call = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection();
        call.setConnectTimeout(TIMEOUT_MILLIS);
        call.setReadTimeout(TIMEOUT_MILLIS);
        call.setRequestProperty("Authorization", BrokerProcess.GUEST_AUTHORIZATION);
        // A kept connection could be to a process that has since been killed.
        call.setRequestProperty("Connection", "close");
        return call;
    }
}

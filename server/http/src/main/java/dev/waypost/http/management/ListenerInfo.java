package dev.waypost.http.management;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.http.json.Json;
import java.net.InetSocketAddress;

/** A port that the broker listens on, with RabbitMQ's name for its protocol. */
public record ListenerInfo(String protocol, InetSocketAddress address) {
    ObjectNode json(String node) {
        return Json.object()
                .put("node", node)
                .put("protocol", protocol)
                .put("ip_address", address.getAddress().getHostAddress())
                .put("port", address.getPort());
    }
}

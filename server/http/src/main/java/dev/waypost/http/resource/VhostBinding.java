package dev.waypost.http.resource;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.listing.JsonShape;
import java.net.URLEncoder;
import java.util.List;
import java.util.UUID;

/** A binding and its virtual host. */
public record VhostBinding(String host, Binding binding) {
    private static final ApiField<String> ROUTING_KEY =
            ApiField.shortText("routing_key", "The binding's key").orElse("");

    public static final List<ApiField<?>> FIELDS =
            List.of(ROUTING_KEY, DeclarationJson.ARGUMENTS, DeclarationJson.ARGUMENT_TYPES);
    public static final JsonShape<VhostBinding> SHAPE = new JsonShape<VhostBinding>()
            .text("source", each -> each.binding.source())
            .text("vhost", VhostBinding::host)
            .text("destination", each -> each.binding.destination().name())
            .text("destination_type", each -> each.binding.destination().isQueue() ? "queue" : "exchange")
            .text("routing_key", each -> each.binding.key())
            .table("arguments", each -> each.binding.arguments());

    public static VhostBinding read(String host, String source, BindingDestination destination, JsonInput given) {
        return new VhostBinding(
                host, new Binding(source, destination, given.get(ROUTING_KEY), DeclarationJson.arguments(given)));
    }

    public static List<VhostBinding> all(String host, List<Binding> bindings) {
        return bindings.stream().map(binding -> new VhostBinding(host, binding)).toList();
    }

    /** Tells apart the bindings of one source and destination. Without arguments, it equals RabbitMQ's key. */
    public String propertiesKey() {
        String key = URLEncoder.encode(binding.key(), UTF_8).replace("*", "%2A");
        String whole = binding.arguments().isEmpty() && !key.isEmpty()
                ? key
                : key + "~" + digest(binding.arguments().bytes());
        // The key has to fit in a path parameter.
        return whole.length() <= WireStrings.MAX_SHORT_BYTES ? whole : "~~" + digest(whole.getBytes(UTF_8));
    }

    private static String digest(byte[] bytes) {
        return bytes.length == 0 ? "" : UUID.nameUUIDFromBytes(bytes).toString().replace("-", "");
    }
}

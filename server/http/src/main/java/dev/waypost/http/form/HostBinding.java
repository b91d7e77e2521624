package dev.waypost.http.form;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waypost.engine.field.Wire;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.listing.Shape;
import java.net.URLEncoder;
import java.util.List;
import java.util.UUID;

/** A binding and its virtual host. */
public record HostBinding(String host, Binding binding) {
    private static final Field<String> ROUTING_KEY =
            Field.shortText("routing_key", "The binding's key").orElse("");

    public static final List<Field<?>> FIELDS =
            List.of(ROUTING_KEY, Declarations.ARGUMENTS, Declarations.ARGUMENT_TYPES);
    public static final Shape<HostBinding> SHAPE = new Shape<HostBinding>()
            .text("source", each -> each.binding.source())
            .text("vhost", HostBinding::host)
            .text("destination", each -> each.binding.destination().name())
            .text("destination_type", each -> each.binding.destination().isQueue() ? "queue" : "exchange")
            .text("routing_key", each -> each.binding.key())
            .table("arguments", each -> each.binding.arguments());

    public static HostBinding read(String host, String source, Destination destination, Input given) {
        return new HostBinding(
                host, new Binding(source, destination, given.get(ROUTING_KEY), Declarations.arguments(given)));
    }

    public static List<HostBinding> all(String host, List<Binding> bindings) {
        return bindings.stream().map(binding -> new HostBinding(host, binding)).toList();
    }

    /**
     * Identifies a binding among those with the same source and destination. Without arguments, it equals RabbitMQ's.
     */
    public String propertiesKey() {
        String key = URLEncoder.encode(binding.key(), UTF_8).replace("*", "%2A");
        String whole = binding.arguments().isEmpty() && !key.isEmpty()
                ? key
                : key + "~" + digest(binding.arguments().bytes());
        // The key has to fit in a path parameter.
        return whole.length() <= Wire.MAX_SHORT_BYTES ? whole : "~~" + digest(whole.getBytes(UTF_8));
    }

    private static String digest(byte[] bytes) {
        return bytes.length == 0 ? "" : UUID.nameUUIDFromBytes(bytes).toString().replace("-", "");
    }
}

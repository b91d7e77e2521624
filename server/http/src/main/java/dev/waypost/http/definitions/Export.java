package dev.waypost.http.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.Version;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.topology.Exchange;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.engine.webhook.Webhook;
import dev.waypost.http.form.Declarations;
import dev.waypost.http.form.HostBinding;
import dev.waypost.http.form.HostForm;
import dev.waypost.http.form.PermissionForm;
import dev.waypost.http.form.PolicyForm;
import dev.waypost.http.form.UserForm;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.Tables;
import dev.waypost.http.json.TypeNames;
import dev.waypost.http.route.Reply;
import dev.waypost.http.webhook.WebhookForm;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes definitions with one entry on each line, so that two exports can be compared. */
record Export(Inventory inventory, boolean isOneHost, boolean withSecrets) implements Reply.Streamed {
    @Override
    public void writeTo(OutputStream out) throws IOException {
        ObjectNode head = Json.object()
                .put("rabbit_version", Version.RABBITMQ)
                .put("rabbitmq_version", Version.RABBITMQ)
                .put("product_name", "Waypost")
                .put("product_version", Version.CURRENT)
                .put("rabbitmq_definition_format", isOneHost ? "single_virtual_host" : "cluster");
        if (isOneHost) {
            inventory
                    .hosts()
                    .forEach(host ->
                            head.put(DefinitionsFile.HOST_NAME, host.name()).set("metadata", HostForm.metadata(host)));
        }
        byte[] closed = Json.bytes(head);
        out.write(closed, 0, closed.length - 1);
        if (!isOneHost) {
            write(out, "users", inventory.users().stream().map(UserForm.SHAPE::render));
            write(
                    out,
                    "vhosts",
                    inventory.hosts().stream()
                            .map(host ->
                                    Json.object().put("name", host.name()).set("metadata", HostForm.metadata(host))));
            write(out, "permissions", inventory.permissions().stream().map(PermissionForm.SHAPE::render));
        }
        Set<InHost<Destination>> passing = inventory.queues().stream()
                .filter(Export::isPassing)
                .map(queue -> new InHost<>(queue.host(), Destination.queue(queue.name())))
                .collect(Collectors.toSet());
        write(out, "policies", inventory.policies().stream().map(PolicyForm.SHAPE::render));
        write(
                out,
                "queues",
                inventory.queues().stream().filter(queue -> !isPassing(queue)).map(Export::queueEntry));
        write(
                out,
                "exchanges",
                inventory.exchanges().stream()
                        .filter(Export::isDeclared)
                        .map(exchange -> withTypes(
                                Declarations.EXCHANGE.render(exchange),
                                exchange.declaration().arguments())));
        write(
                out,
                "bindings",
                inventory.bindings().stream()
                        .filter(each -> !passing.contains(
                                new InHost<>(each.host(), each.binding().destination())))
                        .map(each -> withTypes(
                                HostBinding.SHAPE.render(each), each.binding().arguments())));
        if (!inventory.webhooks().isEmpty()) {
            write(out, "webhooks", inventory.webhooks().stream().map(this::webhookEntry));
        }
        out.write("}\n".getBytes(UTF_8));
    }

    private void write(OutputStream out, String section, Stream<ObjectNode> entries) throws IOException {
        out.write((",\n\"" + section + "\":[").getBytes(UTF_8));
        for (Iterator<ObjectNode> rest = entries.iterator(); rest.hasNext(); ) {
            out.write("\n  ".getBytes(UTF_8));
            out.write(Json.bytes(isOneHost ? rest.next().without("vhost") : rest.next()));
            out.write(rest.hasNext() ? ',' : '\n');
        }
        out.write(']');
    }

    /** The type is always written, or the importing virtual host's default queue type would decide it. */
    private static ObjectNode queueEntry(QueueView queue) {
        FieldTable arguments =
                queue.declaration().arguments().with(Declarations.QUEUE_TYPE, Declarations.typeOf(queue.declaration()));
        return withTypes(Declarations.QUEUE.render(queue).set("arguments", Tables.json(arguments)), arguments);
    }

    private ObjectNode webhookEntry(Webhook webhook) {
        ObjectNode entry = WebhookForm.json(webhook);
        return withSecrets ? entry.put(WebhookForm.SECRET.name(), webhook.secret()) : entry;
    }

    private static ObjectNode withTypes(ObjectNode entry, FieldTable arguments) {
        ObjectNode types = TypeNames.of(arguments);
        return types.isEmpty() ? entry : entry.set(Declarations.ARGUMENT_TYPES.name(), types);
    }

    private static boolean isPassing(QueueView queue) {
        return queue.declaration().exclusive() || Inventory.isReserved(queue.name());
    }

    private static boolean isDeclared(ExchangeView exchange) {
        String name = exchange.declaration().name();
        return !Inventory.isReserved(name) && !name.equals(Exchange.CONTROL);
    }
}

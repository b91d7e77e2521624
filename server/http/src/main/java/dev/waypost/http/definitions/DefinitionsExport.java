package dev.waypost.http.definitions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waypost.broker.Version;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.Webhook;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.HostView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.json.Json;
import dev.waypost.http.json.TableJson;
import dev.waypost.http.json.TypeHints;
import dev.waypost.http.resource.DeclarationJson;
import dev.waypost.http.resource.PermissionJson;
import dev.waypost.http.resource.PolicyJson;
import dev.waypost.http.resource.UserDefinition;
import dev.waypost.http.resource.VhostBinding;
import dev.waypost.http.resource.VhostDefinition;
import dev.waypost.http.route.Reply;
import dev.waypost.http.webhook.WebhookJson;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes definitions with one entry on each line, so that two exports can be compared. */
record DefinitionsExport(DefinitionsSnapshot snapshot, boolean isOneHost, boolean withSecrets)
        implements Reply.Streamed {
    @Override
    public void writeTo(OutputStream out) throws IOException {
        ObjectNode head = Json.object()
                .put("rabbit_version", Version.RABBITMQ)
                .put("rabbitmq_version", Version.RABBITMQ)
                .put("product_name", "Waypost")
                .put("product_version", Version.CURRENT)
                .put("rabbitmq_definition_format", isOneHost ? "single_virtual_host" : "cluster");
        if (isOneHost) {
            snapshot.hosts()
                    .forEach(host -> head.put(DefinitionsFile.HOST_NAME, host.name())
                            .set("metadata", VhostDefinition.metadata(host)));
        }
        byte[] closed = Json.bytes(head);
        out.write(closed, 0, closed.length - 1);
        if (!isOneHost) {
            writeSection(out, "users", snapshot.users().stream().map(UserDefinition.SHAPE::render));
            writeSection(out, "vhosts", snapshot.hosts().stream().map(DefinitionsExport::hostEntry));
            writeSection(out, "permissions", snapshot.permissions().stream().map(PermissionJson.SHAPE::render));
        }
        writeSection(out, "policies", snapshot.policies().stream().map(PolicyJson.SHAPE::render));
        writeSection(out, "queues", queueEntries());
        writeSection(out, "exchanges", exchangeEntries());
        writeSection(out, "bindings", bindingEntries());
        if (!snapshot.webhooks().isEmpty()) {
            writeSection(out, "webhooks", snapshot.webhooks().stream().map(this::webhookEntry));
        }
        out.write("}\n".getBytes(UTF_8));
    }

    private void writeSection(OutputStream out, String section, Stream<ObjectNode> entries) throws IOException {
        out.write((",\n\"" + section + "\":[").getBytes(UTF_8));
        for (Iterator<ObjectNode> rest = entries.iterator(); rest.hasNext(); ) {
            out.write("\n  ".getBytes(UTF_8));
            out.write(Json.bytes(isOneHost ? rest.next().without("vhost") : rest.next()));
            out.write(rest.hasNext() ? ',' : '\n');
        }
        out.write(']');
    }

    private static ObjectNode hostEntry(HostView host) {
        return Json.object().put("name", host.name()).set("metadata", VhostDefinition.metadata(host));
    }

    private Stream<ObjectNode> queueEntries() {
        return snapshot.queues().stream().filter(queue -> !isTemporary(queue)).map(DefinitionsExport::queueEntry);
    }

    private Stream<ObjectNode> exchangeEntries() {
        return snapshot.exchanges().stream()
                .filter(DefinitionsExport::isDeclared)
                .map(each -> withTypes(
                        DeclarationJson.EXCHANGE.render(each),
                        each.declaration().arguments()));
    }

    private Stream<ObjectNode> bindingEntries() {
        Set<HostScoped<BindingDestination>> temporary = snapshot.queues().stream()
                .filter(DefinitionsExport::isTemporary)
                .map(queue -> new HostScoped<>(queue.host(), BindingDestination.queue(queue.name())))
                .collect(Collectors.toSet());
        return snapshot.bindings().stream()
                .filter(each -> !temporary.contains(
                        new HostScoped<>(each.host(), each.binding().destination())))
                .map(each -> withTypes(
                        VhostBinding.SHAPE.render(each), each.binding().arguments()));
    }

    /** The type is always written, or the importing virtual host's default queue type would decide it. */
    private static ObjectNode queueEntry(QueueView queue) {
        FieldTable arguments = queue.declaration()
                .arguments()
                .with(DeclarationJson.QUEUE_TYPE, DeclarationJson.typeOf(queue.declaration()));
        return withTypes(DeclarationJson.QUEUE.render(queue).set("arguments", TableJson.json(arguments)), arguments);
    }

    private ObjectNode webhookEntry(Webhook webhook) {
        ObjectNode entry = WebhookJson.json(webhook);
        return withSecrets ? entry.put(WebhookJson.SECRET.name(), webhook.secret()) : entry;
    }

    private static ObjectNode withTypes(ObjectNode entry, FieldTable arguments) {
        ObjectNode types = TypeHints.of(arguments);
        return types.isEmpty() ? entry : entry.set(DeclarationJson.ARGUMENT_TYPES.name(), types);
    }

    private static boolean isTemporary(QueueView queue) {
        return queue.declaration().exclusive() || DefinitionsSnapshot.isReserved(queue.name());
    }

    private static boolean isDeclared(ExchangeView exchange) {
        String name = exchange.declaration().name();
        return !DefinitionsSnapshot.isReserved(name) && !name.equals(ExchangeDeclaration.CONTROL);
    }
}

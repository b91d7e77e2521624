package dev.waypost.engine.declare;

import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.api.definition.PolicyTarget;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.api.refusal.ResourceName;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** RabbitMQ's queue types and modes. Waypost stores all queues alike, but checks declarations by RabbitMQ's rules. */
final class QueueTypes {
    private static final String TYPE = "x-queue-type";
    private static final String MODE = "x-queue-mode";
    private static final String CLASSIC = "classic";
    private static final String QUORUM = "quorum";

    private QueueTypes() {}

    static void check(QueueDeclaration queue, ResourceName resource) {
        ArgumentReader arguments = ArgumentReader.strict(queue.arguments(), resource);
        String mode = arguments.text(MODE);
        if (mode != null && !Set.of("default", "lazy").contains(mode)) {
            arguments.invalid(MODE, "\"unsupported queue mode '" + mode + "'\"", "it must be default or lazy");
        }
        String type = Objects.requireNonNullElse(arguments.text(TYPE), CLASSIC);
        if (type.equals(QUORUM)) {
            refuseIf(queue.autoDelete(), "auto-delete", resource);
            refuseIf(queue.exclusive(), "exclusive-owner", resource);
            refuseIf(!queue.durable(), "non-durable", resource);
        } else if (!type.equals(CLASSIC)) {
            arguments.invalid(TYPE, "\"unsupported queue type '" + type + "'\"", "it must be classic or quorum");
        }
    }

    /** As in RabbitMQ, the host's default type does not apply to a queue that could not be of that type. */
    static QueueDeclaration withDefault(QueueDeclaration queue, HostMetadata host) {
        if (!host.quorumByDefault() || queue.arguments().get(TYPE) != null || !queue.durable() || queue.autoDelete()) {
            return queue;
        }
        return new QueueDeclaration(
                queue.name(), true, false, false, queue.arguments().with(TYPE, QUORUM));
    }

    static void checkSame(QueueDeclaration wanted, QueueDeclaration current, RedeclarationCheck check) {
        check.field(TYPE, typeOf(wanted), typeOf(current))
                .arguments(List.of(MODE), wanted.arguments(), current.arguments());
    }

    static PolicyTarget.Kind kindOf(QueueDeclaration queue) {
        return typeOf(queue).equals(QUORUM) ? PolicyTarget.Kind.QUORUM_QUEUE : PolicyTarget.Kind.CLASSIC_QUEUE;
    }

    private static String typeOf(QueueDeclaration queue) {
        FieldValue type = queue.arguments().get(TYPE);
        return type == null ? CLASSIC : type.toString();
    }

    private static void refuseIf(boolean wrong, String property, ResourceName resource) {
        if (wrong) {
            throw Refusal.preconditionFailed(
                    "invalid property '%s' for %s".formatted(property, resource),
                    "%s is a quorum queue, so it must be durable, and neither exclusive nor auto-delete"
                            .formatted(resource));
        }
    }
}

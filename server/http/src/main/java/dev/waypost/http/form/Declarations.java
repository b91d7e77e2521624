package dev.waypost.http.form;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.topology.ExchangeDeclaration;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.json.Field;
import dev.waypost.http.json.Input;
import dev.waypost.http.json.Tables;
import dev.waypost.http.listing.Shape;
import java.util.List;

/** Reads and renders the declarations of queues and exchanges. */
public final class Declarations {
    public static final String QUEUE_TYPE = "x-queue-type";
    public static final Field<Boolean> DURABLE =
            Field.flag("durable", "Outlasts a restart").orElse(false);
    public static final Field<String> TYPE =
            Field.shortText("type", "Such as direct, fanout, topic or headers").orElse("direct");
    public static final Field<FieldTable> ARGUMENTS = Field.table("arguments", "As in AMQP");

    public static final Field<Input> ARGUMENT_TYPES =
            Field.object("argument_types", "The AMQP types that JSON cannot show, as an export gives them");
    private static final Field<Boolean> AUTO_DELETE =
            Field.flag("auto_delete", "Ends when it is no longer used").orElse(false);
    private static final Field<Boolean> INTERNAL =
            Field.flag("internal", "Clients cannot publish to it").orElse(false);

    public static final List<Field<?>> QUEUE_FIELDS = List.of(DURABLE, AUTO_DELETE, ARGUMENTS, ARGUMENT_TYPES);
    public static final List<Field<?>> EXCHANGE_FIELDS =
            List.of(TYPE, DURABLE, AUTO_DELETE, INTERNAL, ARGUMENTS, ARGUMENT_TYPES);

    public static final Shape<QueueView> QUEUE = new Shape<QueueView>()
            .text("name", QueueView::name)
            .text("vhost", QueueView::host)
            .flag("durable", queue -> queue.declaration().durable())
            .flag("auto_delete", queue -> queue.declaration().autoDelete())
            .table("arguments", queue -> queue.declaration().arguments());

    public static final Shape<ExchangeView> EXCHANGE = new Shape<ExchangeView>()
            .text("name", exchange -> exchange.declaration().name())
            .text("vhost", ExchangeView::host)
            .text("type", exchange -> exchange.declaration().type().toString())
            .flag("durable", exchange -> exchange.declaration().durable())
            .flag("auto_delete", exchange -> exchange.declaration().autoDelete())
            .flag("internal", exchange -> exchange.declaration().internal())
            .table("arguments", exchange -> exchange.declaration().arguments());

    private Declarations() {}

    public static QueueDeclaration queue(String name, Input given) {
        FieldTable arguments = TypedQuantities.inArguments(arguments(given), given.placeOf(ARGUMENTS.name()));
        return new QueueDeclaration(name, given.get(DURABLE), false, given.get(AUTO_DELETE), arguments);
    }

    public static ExchangeDeclaration exchange(String name, Input given) {
        return new ExchangeDeclaration(
                name,
                ExchangeType.named(given.get(TYPE)),
                given.get(DURABLE),
                given.get(AUTO_DELETE),
                given.get(INTERNAL),
                arguments(given));
    }

    static FieldTable arguments(Input given) {
        if (!given.has(ARGUMENTS) || !given.has(ARGUMENT_TYPES)) {
            return given.get(ARGUMENTS);
        }
        return Tables.read(
                given.raw().get(ARGUMENTS.name()), given.get(ARGUMENT_TYPES).raw(), given.placeOf(ARGUMENTS.name()));
    }

    public static String typeOf(QueueDeclaration queue) {
        return requireNonNullElse(queue.arguments().text(QUEUE_TYPE), "classic");
    }
}

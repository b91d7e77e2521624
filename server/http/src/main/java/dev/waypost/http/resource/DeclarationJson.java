package dev.waypost.http.resource;

import static java.util.Objects.requireNonNullElse;

import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.json.JsonInput;
import dev.waypost.http.json.TableJson;
import dev.waypost.http.listing.JsonShape;
import java.util.List;

/** Reads and renders the declarations of queues and exchanges. */
public final class DeclarationJson {
    public static final String QUEUE_TYPE = "x-queue-type";
    public static final ApiField<Boolean> DURABLE = ApiField.flag("durable", "Outlasts a restart");
    public static final ApiField<String> TYPE = ApiField.shortText("type", "Such as direct, fanout, topic or headers")
            .orElse("direct");
    public static final ApiField<FieldTable> ARGUMENTS = ApiField.table("arguments", "As in AMQP");

    public static final ApiField<JsonInput> ARGUMENT_TYPES =
            ApiField.object("argument_types", "The AMQP types that JSON cannot show, as an export gives them");
    private static final ApiField<Boolean> AUTO_DELETE = ApiField.flag("auto_delete", "Ends when it is no longer used");
    private static final ApiField<Boolean> INTERNAL = ApiField.flag("internal", "Clients cannot publish to it");

    public static final List<ApiField<?>> QUEUE_FIELDS = List.of(DURABLE, AUTO_DELETE, ARGUMENTS, ARGUMENT_TYPES);
    public static final List<ApiField<?>> EXCHANGE_FIELDS =
            List.of(TYPE, DURABLE, AUTO_DELETE, INTERNAL, ARGUMENTS, ARGUMENT_TYPES);

    public static final JsonShape<QueueView> QUEUE = new JsonShape<QueueView>()
            .text("name", QueueView::name)
            .text("vhost", QueueView::host)
            .flag("durable", queue -> queue.declaration().durable())
            .flag("auto_delete", queue -> queue.declaration().autoDelete())
            .table("arguments", queue -> queue.declaration().arguments());

    public static final JsonShape<ExchangeView> EXCHANGE = new JsonShape<ExchangeView>()
            .text("name", exchange -> exchange.declaration().name())
            .text("vhost", ExchangeView::host)
            .text("type", exchange -> exchange.declaration().type().toString())
            .flag("durable", exchange -> exchange.declaration().durable())
            .flag("auto_delete", exchange -> exchange.declaration().autoDelete())
            .flag("internal", exchange -> exchange.declaration().internal())
            .table("arguments", exchange -> exchange.declaration().arguments());

    private DeclarationJson() {}

    public static QueueDeclaration queue(String name, JsonInput given) {
        FieldTable arguments = UnitConversion.inArguments(arguments(given), given.placeOf(ARGUMENTS.name()));
        return new QueueDeclaration(name, given.get(DURABLE), false, given.get(AUTO_DELETE), arguments);
    }

    public static ExchangeDeclaration exchange(String name, JsonInput given) {
        return new ExchangeDeclaration(
                name,
                ExchangeType.named(given.get(TYPE)),
                given.get(DURABLE),
                given.get(AUTO_DELETE),
                given.get(INTERNAL),
                arguments(given));
    }

    static FieldTable arguments(JsonInput given) {
        if (!given.has(ARGUMENTS) || !given.has(ARGUMENT_TYPES)) {
            return given.get(ARGUMENTS);
        }
        return TableJson.read(
                given.raw().get(ARGUMENTS.name()), given.get(ARGUMENT_TYPES).raw(), given.placeOf(ARGUMENTS.name()));
    }

    public static String typeOf(QueueDeclaration queue) {
        return requireNonNullElse(queue.arguments().text(QUEUE_TYPE), "classic");
    }
}

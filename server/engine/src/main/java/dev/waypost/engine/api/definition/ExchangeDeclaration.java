package dev.waypost.engine.api.definition;

import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.util.List;

/** An exchange as it was declared. */
public record ExchangeDeclaration(
        String name, ExchangeType type, boolean durable, boolean autoDelete, boolean internal, FieldTable arguments) {
    public static final String ALTERNATE = "alternate-exchange";

    /** LavinMQ's other name for {@link #ALTERNATE}. */
    public static final String X_ALTERNATE = "x-alternate-exchange";

    /** LavinMQ's way to make an exchange of any type honour {@code x-delay}. */
    public static final String DELAYED = "x-delayed-exchange";

    public static final String CONTROL = "waypost.control";

    /** The exchanges that every virtual host has. */
    public static final List<ExchangeDeclaration> STANDARD = List.of(
            standard("", ExchangeType.DIRECT, false),
            standard("amq.direct", ExchangeType.DIRECT, false),
            standard("amq.fanout", ExchangeType.FANOUT, false),
            standard("amq.topic", ExchangeType.TOPIC, false),
            standard("amq.headers", ExchangeType.HEADERS, false),
            standard("amq.match", ExchangeType.HEADERS, false),
            standard("amq.rabbitmq.trace", ExchangeType.TOPIC, true),
            standard(CONTROL, ExchangeType.DIRECT, false));

    public static ExchangeDeclaration read(Decoder in) {
        return new ExchangeDeclaration(
                in.text(),
                ExchangeType.named(in.text()),
                in.flag(),
                in.flag(),
                in.flag(),
                FieldTable.ofChecked(in.bytes()));
    }

    public void writeTo(Encoder out) {
        out.text(name)
                .text(type.toString())
                .flag(durable)
                .flag(autoDelete)
                .flag(internal)
                .bytes(arguments.bytes());
    }

    private static ExchangeDeclaration standard(String name, ExchangeType type, boolean internal) {
        return new ExchangeDeclaration(name, type, true, false, internal, FieldTable.EMPTY);
    }
}

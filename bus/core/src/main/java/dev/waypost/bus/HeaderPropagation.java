package dev.waypost.bus;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries a value of the thread, such as its tenant, from a publisher to the handlers. A handler has the value before
 * its transaction begins, so a routing {@code DataSource} gives it that tenant's database.
 *
 * <pre>{@code
 * builder.interceptor(new HeaderPropagation("tenant", TENANT::get, TENANT::set));
 * }</pre>
 *
 * @param setter is given null for a message without the header
 */
public record HeaderPropagation(String header, Supplier<@Nullable String> getter, Consumer<@Nullable String> setter)
        implements Interceptor {
    /** Does not overwrite a header that the message already has. */
    @Override
    public void publish(Message message, Consumer<Message> next) {
        String value = getter.get();
        next.accept(value == null || message.headers().containsKey(header) ? message : message.header(header, value));
    }

    @Override
    public Object batchContext(Delivery<?> delivery) {
        return Optional.ofNullable(delivery.header(header));
    }

    @Override
    public void handle(Delivery<?> delivery, Next next) throws Exception {
        String before = getter.get();
        setter.accept(delivery.headers().get(header));
        try {
            next.proceed();
        } finally {
            setter.accept(before);
        }
    }
}

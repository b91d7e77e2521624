package dev.waypost.engine.topology;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Matcher;
import dev.waypost.engine.message.Message;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An exchange and the bindings that it is the source of. */
public final class Exchange {
    public static final String ALTERNATE = "alternate-exchange";

    private final ExchangeDeclaration declaration;
    private final @Nullable String alternate;
    private final Matcher matcher;
    private final Set<Binding> bindings = new LinkedHashSet<>();

    Exchange(ExchangeDeclaration declaration) {
        this.declaration = declaration;
        this.alternate = declaration.arguments().text(ALTERNATE);
        this.matcher = declaration.type().newMatcher(Arguments.accepted(declaration.arguments()));
    }

    public ExchangeDeclaration declaration() {
        return declaration;
    }

    public String name() {
        return declaration.name();
    }

    /** The nameless exchange has no bindings: a routing key names a queue. */
    public boolean isDefault() {
        return name().isEmpty();
    }

    /** Where a message goes that matches no binding. */
    public @Nullable String alternate() {
        return alternate;
    }

    public Set<Binding> bindings() {
        return Collections.unmodifiableSet(bindings);
    }

    public void check(Binding binding) {
        matcher.check(binding);
    }

    public void match(Message message, List<Binding> matches) {
        matcher.match(message, matches);
    }

    void add(Binding binding) {
        bindings.add(binding);
        matcher.add(binding);
    }

    void remove(Binding binding) {
        bindings.remove(binding);
        matcher.remove(binding);
    }
}

package dev.waypost.engine.topology;

import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.match.Matcher;
import dev.waypost.engine.match.Matching;
import dev.waypost.engine.match.TagFilter;
import dev.waypost.engine.tally.Tally;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An exchange and the bindings that it is the source of. */
public final class Exchange {
    public static final String ALTERNATE = "alternate-exchange";
    public static final String CONTROL = "waypost.control";

    private final ExchangeDeclaration declaration;
    private final Tally tally;
    private final Matcher matcher;
    private final Set<Binding> bindings = new LinkedHashSet<>();
    private final Map<Binding, TagFilter> tagFilters = new HashMap<>();

    private @Nullable String alternate;

    Exchange(ExchangeDeclaration declaration, Tally tally) {
        this.tally = tally;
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

    public boolean delays() {
        return declaration.type() == ExchangeType.DELAYED;
    }

    /** Where a message goes that matches no binding. */
    public @Nullable String alternate() {
        return alternate;
    }

    /** For a policy. The exchange's own argument comes first. */
    public void setDefaultAlternate(@Nullable String name) {
        String own = declaration.arguments().text(ALTERNATE);
        alternate = own != null ? own : name;
    }

    public Tally tally() {
        return tally;
    }

    public Set<Binding> bindings() {
        return Collections.unmodifiableSet(bindings);
    }

    /** Replaces the matches with this exchange's. */
    public void match(Matching matching) {
        matching.matches().clear();
        if (tagFilters.isEmpty()) {
            matcher.match(matching);
        } else {
            matcher.matchAmong(binding -> passesTags(binding, matching), matching);
        }
    }

    private boolean passesTags(Binding binding, Matching matching) {
        TagFilter filter = tagFilters.get(binding);
        matching.count(filter == null ? 1 : filter.tags().size());
        return filter == null || filter.passes(matching.tags());
    }

    void add(Binding binding) {
        bindings.add(binding);
        matcher.add(binding);
        TagFilter filter = TagFilter.of(Arguments.accepted(binding.arguments()));
        if (filter != null) {
            tagFilters.put(binding, filter);
        }
    }

    void remove(Binding binding) {
        bindings.remove(binding);
        matcher.remove(binding);
        tagFilters.remove(binding);
    }
}

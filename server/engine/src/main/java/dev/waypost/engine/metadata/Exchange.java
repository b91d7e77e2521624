package dev.waypost.engine.metadata;

import dev.waypost.engine.api.budget.Sized;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.MessageCounters;
import dev.waypost.engine.metadata.match.BindingMatcher;
import dev.waypost.engine.metadata.match.MatchContext;
import dev.waypost.engine.metadata.match.TagFilter;
import dev.waypost.store.checkpoint.IncrementalSnapshotter;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An exchange and the bindings that it is the source of. */
public final class Exchange {

    private static final int EXCHANGE_BYTES = 900;
    private static final int BINDING_BYTES = 300;
    private static final int TAG_BYTES = 100;

    private final ExchangeDeclaration declaration;
    private final MessageCounters counters;
    private final BindingMatcher matcher;
    private final boolean isDelayed;
    private final Set<Binding> bindings = new LinkedHashSet<>();
    private final Map<Binding, TagFilter> tagFilters = new HashMap<>();
    private final IncrementalSnapshotter<Exchange>.Member checkpointed;

    private @Nullable String alternate;
    private long bindingBytes;

    Exchange(ExchangeDeclaration declaration, MessageCounters counters, IncrementalSnapshotter<Exchange> snapshotter) {
        this.counters = counters;
        this.declaration = declaration;
        this.isDelayed = declaration.type() == ExchangeType.DELAYED
                || ArgumentReader.lenient(declaration.arguments()).flag(ExchangeDeclaration.DELAYED);
        this.matcher = BindingMatcher.of(declaration.type(), ArgumentReader.lenient(declaration.arguments()));
        setDefaultAlternate(null);
        this.checkpointed = snapshotter.add(this);
    }

    /** The alternate exchange that these arguments name. */
    public static @Nullable String alternateIn(FieldTable arguments) {
        String name = arguments.text(ExchangeDeclaration.ALTERNATE);
        return name != null ? name : arguments.text(ExchangeDeclaration.X_ALTERNATE);
    }

    /** The heap that such an exchange takes, without its bindings. A matcher may keep a copy of an argument. */
    public static long memoryBytes(ExchangeDeclaration declaration) {
        return EXCHANGE_BYTES
                + Sized.bytesOf(declaration.name())
                + 2L * declaration.arguments().bytes().length;
    }

    /** The most heap that a binding of this exchange takes. */
    public long memoryBytes(Binding binding) {
        int argumentBytes = binding.arguments().bytes().length;
        TagFilter filter = TagFilter.of(ArgumentReader.lenient(binding.arguments()));
        return BINDING_BYTES
                + 2L * (binding.key().length() + binding.destination().name().length())
                + argumentBytes
                + (filter == null ? 0 : TAG_BYTES * (2L + filter.tags().size()) + 2L * argumentBytes)
                + matcher.memoryBytes(binding);
    }

    public ExchangeDeclaration declaration() {
        return declaration;
    }

    public String name() {
        return declaration.name();
    }

    /** The default exchange has no bindings: a routing key names a queue. */
    public boolean isDefault() {
        return name().isEmpty();
    }

    public boolean isDelayed() {
        return isDelayed;
    }

    /** Where a message goes that matches no binding. */
    public @Nullable String alternate() {
        return alternate;
    }

    /** Sets the alternate exchange that a policy names. The exchange's own argument takes precedence. */
    public void setDefaultAlternate(@Nullable String name) {
        String own = alternateIn(declaration.arguments());
        String chosen = own != null ? own : name;
        // As in RabbitMQ, the default exchange routes nothing when it is an alternate.
        alternate = "".equals(chosen) ? null : chosen;
    }

    public MessageCounters counters() {
        return counters;
    }

    public Set<Binding> bindings() {
        return Collections.unmodifiableSet(bindings);
    }

    /** Call when the exchange has just lost a binding. */
    public boolean shouldAutoDelete() {
        return declaration.autoDelete() && bindings.isEmpty();
    }

    /** Replaces the context's matches with this exchange's matching bindings. */
    public void match(MatchContext context) {
        context.matches().clear();
        if (tagFilters.isEmpty()) {
            matcher.match(context);
        } else {
            matcher.matchAmong(binding -> passesTags(binding, context), context);
        }
    }

    private boolean passesTags(Binding binding, MatchContext context) {
        TagFilter filter = tagFilters.get(binding);
        context.countSteps(filter == null ? 1 : filter.tags().size());
        return filter == null || filter.passes(context.tags());
    }

    /** Includes the exchange's bindings. */
    long memoryBytes() {
        return memoryBytes(declaration) + bindingBytes;
    }

    void delete() {
        checkpointed.remove();
    }

    void add(Binding binding) {
        checkpointed.beforeChange();
        bindingBytes += memoryBytes(binding);
        bindings.add(binding);
        matcher.add(binding);
        TagFilter filter = TagFilter.of(ArgumentReader.lenient(binding.arguments()));
        if (filter != null) {
            tagFilters.put(binding, filter);
        }
    }

    void remove(Binding binding) {
        checkpointed.beforeChange();
        bindingBytes -= memoryBytes(binding);
        bindings.remove(binding);
        matcher.remove(binding);
        tagFilters.remove(binding);
    }
}

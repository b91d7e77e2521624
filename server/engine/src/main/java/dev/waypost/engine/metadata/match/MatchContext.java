package dev.waypost.engine.metadata.match;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The state of routing one message: what matchers read from it, the bindings that match, and the steps taken. */
public final class MatchContext {
    private final Message message;
    private final List<String> routingKeys;
    private final long maxSteps;
    private final Function<FieldTable, ArgumentReader> readHeaders;
    private final List<Binding> matches = new ArrayList<>(1);
    private @Nullable Map<String, FieldValue> headers;
    private @Nullable Set<String> tags;
    private long steps;

    public MatchContext(Message message, long maxSteps, Function<FieldTable, ArgumentReader> readHeaders) {
        List<String> keys = message.routingKeys();
        this.message = message;
        this.routingKeys = keys.size() == 1 ? keys : List.copyOf(new LinkedHashSet<>(keys));
        this.maxSteps = maxSteps;
        this.readHeaders = readHeaders;
    }

    /** Each once, however often {@code CC} and {@code BCC} name it. */
    public List<String> routingKeys() {
        return routingKeys;
    }

    /** The bindings of the current exchange that the message matches, each once. */
    public List<Binding> matches() {
        return matches;
    }

    public Set<String> tags() {
        if (tags == null) {
            tags = TagFilter.tagsIn(readHeaders.apply(message.headers()));
        }
        return tags;
    }

    public long steps() {
        return steps;
    }

    /** Counts work. A step is about one look-up in a table. Refuses a message that takes too many. */
    public void countSteps(int moreSteps) {
        steps += moreSteps;
        if (steps > maxSteps) {
            throw Refusal.preconditionFailed(
                    "routing this message takes more than %d steps, which is the limit: it has %d routing keys"
                            .formatted(maxSteps, routingKeys.size()));
        }
    }

    Message message() {
        return message;
    }

    Map<String, FieldValue> headers() {
        if (headers == null) {
            headers = message.headers().toMap();
        }
        return headers;
    }

    void addAll(Collection<Binding> found) {
        countSteps(found.size());
        matches.addAll(found);
    }
}

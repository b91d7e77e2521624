package dev.waypost.bus;

import dev.waypost.bus.internal.input.ArgumentChecks;
import java.util.List;

/**
 * Routes a topic's messages into a group's queue. A subscription makes one binding for each of its topics, and the
 * binding stays on the broker until it is {@linkplain Bus#unbind removed}.
 *
 * @param topic as the subscription had it, with any wildcards
 * @param tags the subscription's tag filter, in its order
 */
public record Binding(String group, String topic, List<String> tags, boolean allTags) {
    public Binding {
        ArgumentChecks.name("group", group);
        ArgumentChecks.pattern(topic);
        tags = ArgumentChecks.tags(tags.toArray(String[]::new));
        allTags &= !tags.isEmpty();
    }

    public static Binding of(String group, String topic) {
        return new Binding(group, topic, List.of(), false);
    }

    public Binding anyTag(String... tags) {
        return new Binding(group, topic, List.of(tags), false);
    }

    public Binding allTags(String... tags) {
        return new Binding(group, topic, List.of(tags), true);
    }

    @Override
    public String toString() {
        return group + ": " + topic + (tags.isEmpty() ? "" : (allTags ? " with all of " : " with any of ") + tags);
    }
}

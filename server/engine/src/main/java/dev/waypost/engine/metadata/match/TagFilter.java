package dev.waypost.engine.metadata.match;

import dev.waypost.engine.api.message.ArgumentReader;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tags that a binding requires of a message, on an exchange of any type. */
public record TagFilter(Set<String> tags, boolean all) {
    static final String TAGS = "x-tags";
    static final String MATCH = "x-tags-match";

    /** Null if the binding has no tag filter. */
    public static @Nullable TagFilter of(ArgumentReader binding) {
        boolean all = binding.choice(MATCH, Map.of("any", false, "all", true), false, word -> "expected any or all");
        if (!binding.has(TAGS)) {
            binding.requireFor(TAGS, MATCH);
            return null;
        }
        Set<String> tags = tagsIn(binding);
        if (tags.isEmpty()) {
            binding.invalid(TAGS, "it names no tag");
        }
        return new TagFilter(tags, all);
    }

    /** The tags in a message's headers or a binding's arguments. Space around a tag is not part of it. */
    static Set<String> tagsIn(ArgumentReader fields) {
        return fields.words(TAGS).stream()
                .map(String::strip)
                .filter(tag -> !tag.isEmpty())
                .collect(Collectors.toSet());
    }

    public boolean passes(Set<String> messageTags) {
        return all ? messageTags.containsAll(tags) : !Collections.disjoint(messageTags, tags);
    }
}

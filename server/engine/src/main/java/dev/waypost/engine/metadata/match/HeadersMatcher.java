package dev.waypost.engine.metadata.match;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.message.FieldType;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.refusal.Refusal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** Matches the bindings whose arguments, all or any of them, are among the message's headers. */
final class HeadersMatcher implements BindingMatcher {
    private static final int FIELD_BYTES = 140;
    private static final String MODE = "x-match";
    private static final String WRONG_MODE = "x-match must be all, any, all-with-x or any-with-x";
    private static final Set<String> NOT_HEADERS = Set.of(MODE, TagFilter.TAGS, TagFilter.MATCH);
    private static final Set<String> MODES = Set.of("all", "any", "all-with-x", "any-with-x");

    private final Map<Binding, Condition> conditions = new LinkedHashMap<>();

    @Override
    public void check(Binding binding) {
        FieldValue mode = binding.arguments().get(MODE);
        if (mode != null && mode.type() != FieldType.TEXT) {
            throw Refusal.preconditionFailed(
                    "Invalid x-match field type %s (value %s); expected longstr".formatted(mode.type(), mode),
                    WRONG_MODE);
        }
        if (mode != null && !MODES.contains(mode.toString())) {
            throw Refusal.preconditionFailed(
                    "Invalid x-match field value <<\"%s\">>; expected all, any, all-with-x, or any-with-x"
                            .formatted(mode),
                    WRONG_MODE);
        }
    }

    @Override
    public long memoryBytes(Binding binding) {
        return FIELD_BYTES * (1L + binding.arguments().toMap().size())
                + 2L * binding.arguments().bytes().length;
    }

    @Override
    public void add(Binding binding) {
        String mode = Objects.requireNonNullElse(binding.arguments().text(MODE), "all");
        Map<String, FieldValue> expected = binding.arguments().toMap();
        expected.keySet()
                .removeIf(name -> NOT_HEADERS.contains(name) || (name.startsWith("x-") && !mode.endsWith("-with-x")));
        conditions.put(binding, new Condition(mode.startsWith("any"), expected));
    }

    @Override
    public void remove(Binding binding) {
        conditions.remove(binding);
    }

    @Override
    public void match(MatchContext context) {
        conditions.forEach((binding, condition) -> {
            if (condition.holdsFor(context)) {
                context.matches().add(binding);
            }
        });
    }

    private record Condition(boolean any, Map<String, FieldValue> expected) {
        boolean holdsFor(MatchContext context) {
            context.countSteps(1);
            // A void argument asks only that the header be there.
            Predicate<Map.Entry<String, FieldValue>> met = field -> {
                context.countSteps(1);
                FieldValue header = context.headers().get(field.getKey());
                return header != null
                        && (field.getValue().type() == FieldType.VOID
                                || field.getValue().matches(header));
            };
            return any
                    ? expected.entrySet().stream().anyMatch(met)
                    : expected.entrySet().stream().allMatch(met);
        }
    }
}

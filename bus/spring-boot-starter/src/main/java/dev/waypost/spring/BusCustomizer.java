package dev.waypost.spring;

import dev.waypost.bus.BusBuilder;

/** A bean of this type adjusts the bus after the properties have been applied: for a trust store or a dialect, say. */
@FunctionalInterface
public interface BusCustomizer {
    void customize(BusBuilder builder);

    /** Asked for each of {@code waypost.buses} by its name, and for the main bus with an empty one. */
    default boolean appliesTo(String bus) {
        return true;
    }
}

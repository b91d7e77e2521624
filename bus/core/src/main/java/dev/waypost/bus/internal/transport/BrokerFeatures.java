package dev.waypost.bus.internal.transport;

/** The features that only Waypost has, by the names that error messages give them. */
public final class BrokerFeatures {
    public static final String ORDER_BY_KEY = "Order by key";
    public static final String TAG_FILTER = "A tag filter";
    public static final String RATE_LIMIT = "A rate limit";
    public static final String TWO_PHASE_PUBLISH = "Two-phase publish";

    private BrokerFeatures() {}
}

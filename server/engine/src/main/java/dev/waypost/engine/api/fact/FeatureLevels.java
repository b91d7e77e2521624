package dev.waypost.engine.api.fact;

/**
 * A feature level says which facts a data folder may hold, so that a leader records nothing that an older node of its
 * cluster cannot apply. A version that adds a kind of fact, or a field or value that an older node must not ignore,
 * gives it a new level, and does without it until the folder has reached that level.
 */
public final class FeatureLevels {
    /** Of a folder that records no level, as Waypost 0.1 wrote them. */
    public static final int INITIAL = 1;

    /** This version cannot lead at a lower level, and shares no cluster with a version that cannot follow this one. */
    public static final int MIN = 2;

    /** The highest level that this version can follow. */
    public static final int MAX = 2;

    private FeatureLevels() {}

    /** Why a node cannot take part. */
    public static String tooOld(String node, int maxLevel, int level) {
        return "%s follows feature levels up to %d, and the data is at level %d: upgrade Waypost there"
                .formatted(node, maxLevel, level);
    }
}

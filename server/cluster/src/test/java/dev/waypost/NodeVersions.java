package dev.waypost;

import java.util.function.Consumer;

/** Lets a node of a test pose as another version. */
public final class NodeVersions {
    private NodeVersions() {}

    public static Consumer<Waypost.Builder> followingUpTo(int featureLevel) {
        return settings -> settings.maxFeatureLevel(featureLevel);
    }
}

package dev.waypost.bus.internal.transport.zone;

import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.zone.BrokerGroup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A bus's zone, and its rules for using the broker groups of other zones. */
public record ZoneSettings(@Nullable String zone, boolean failOver, boolean ownZoneOnly, List<String> keyedGroups) {
    /** Catches a misspelt name at the start. Later the list may change in any way. */
    public void check(List<BrokerGroup> groups) {
        if (zone == null && (failOver || ownZoneOnly)) {
            throw new IllegalArgumentException(
                    "To fail over to other zones, or to consume its own alone, the bus needs a zone");
        }
        if (zone != null && groups.stream().map(BrokerGroup::zone).noneMatch(zone::equals)) {
            throw new IllegalArgumentException("The zone " + zone + " has none of the broker groups " + groups);
        }
        keyedGroups.forEach(name -> checkListed(name, groups));
    }

    public static void checkListed(String name, List<BrokerGroup> groups) {
        if (groups.stream().map(BrokerGroup::name).noneMatch(name::equals)) {
            throw new IllegalArgumentException("There is no broker group " + name + " among " + groups);
        }
    }

    /** The only zone that the bus consumes from; empty for all zones. */
    public String consumedZone() {
        return ownZoneOnly && zone != null ? zone : "";
    }

    /**
     * These headers are stored with each message, so that a relay in another zone sends it where its publisher would.
     */
    public Map<String, String> headers() {
        var headers = new HashMap<String, String>();
        if (zone != null) {
            headers.put(Headers.ZONE, zone);
        }
        if (failOver) {
            headers.put(Headers.FAIL_OVER, "");
        }
        if (!keyedGroups.isEmpty()) {
            headers.put(Headers.KEYED_GROUPS, String.join(",", keyedGroups));
        }
        return headers;
    }
}

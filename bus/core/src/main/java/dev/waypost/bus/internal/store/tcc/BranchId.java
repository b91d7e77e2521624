package dev.waypost.bus.internal.store.tcc;

import static java.util.Objects.requireNonNull;

import dev.waypost.bus.internal.input.Digest;
import java.time.Duration;
import java.util.UUID;
import java.util.regex.Pattern;

/** A branch's id. It holds the branch's deadline, so a guard can refuse a late try without remembering anything. */
public record BranchId(String participant, long deadlineMillis, String random) {
    private static final String NAME = "[A-Za-z0-9_-]{1,100}";
    private static final Pattern FORM = Pattern.compile("(" + NAME + ")\\.([1-9][0-9]{0,14})\\.([0-9a-f-]{36})");

    public static BranchId create(String participant, Duration timeout) {
        return new BranchId(
                checkName(participant),
                System.currentTimeMillis() + timeout.toMillis(),
                UUID.randomUUID().toString());
    }

    /** Another participant's branch is refused, since its confirm or cancel would never come here. */
    public static BranchId parse(String text, String participant) {
        var parts = FORM.matcher(requireNonNull(text, "The branch id is null"));
        if (!parts.matches()) {
            throw new IllegalArgumentException("This is not a branch id. Pass on the one that the initiator gave");
        }
        if (!parts.group(1).equals(participant)) {
            throw new IllegalArgumentException("The branch " + text + " is not for the participant " + participant);
        }
        return new BranchId(participant, Long.parseLong(parts.group(2)), parts.group(3));
    }

    public static String checkName(String participant) {
        if (!requireNonNull(participant, "The participant's name is null").matches(NAME)) {
            throw new IllegalArgumentException(
                    "The participant's name '" + participant + "' must be 1 to 100 ASCII letters, digits, _ or -");
        }
        return participant;
    }

    public static String group(String participant) {
        return "tcc." + participant;
    }

    public String confirmTopic() {
        return group(participant) + ".confirm";
    }

    public String cancelTopic() {
        return group(participant) + ".cancel";
    }

    /** The inbox marker that both the commit and the time-out try to insert. The first to do so decides the branch. */
    String decisionMarker() {
        return Digest.hex("verdict", toString());
    }

    /** The inbox marker that exists in the initiator's transaction from the try until just before the commit. */
    String triedMarker() {
        return Digest.hex("tried", toString());
    }

    @Override
    public String toString() {
        return participant + "." + deadlineMillis + "." + random;
    }
}

package dev.waypost.bus.internal.zone;

import dev.waypost.bus.internal.transport.Interest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Compares the subscribers' bindings among the broker groups, for one thread. A group that has just connected gets
 * messages only after that: a message that reaches any queue counts as sent, so a subscriber that is not bound there
 * yet would lose it.
 *
 * <p>The bindings that a group is missing are also logged on that group. An instance that starts while the other group
 * is down has no other way to learn of them.
 */
final class Survey {
    /** Each group's bindings as last read, which still count while the group is down. */
    private final Map<Member, Set<Interest>> lastSeen = new HashMap<>();

    /** For a pair of groups, the second's bindings that the first is missing. Cached, as the lists can be long. */
    private final Map<List<Member>, Set<Interest>> differences = new HashMap<>();

    /** Returns whether any group's readiness has changed. */
    boolean run(List<Member> members) {
        if (lastSeen.keySet().retainAll(members)) {
            differences.clear();
        }
        if (members.size() == 1) {
            return members.get(0).surveyed(new Gaps(Set.of()));
        }
        boolean allTried = members.stream().allMatch(Member::wasTried);
        var connected =
                members.stream().filter(member -> member.status().connected()).toList();
        var read = connected.stream().filter(this::read).toList();
        boolean complete = allTried && lastSeen.keySet().containsAll(connected);
        boolean news = false;
        for (var member : members) {
            if (!connected.contains(member)) {
                news |= member.surveyed(null);
            } else if (complete && read.contains(member)) {
                news |= gaps(member, members, read).map(member::surveyed).orElse(false);
            }
        }
        return news;
    }

    private boolean read(Member member) {
        var interests = member.transport().interests();
        if (interests.isPresent() && !interests.get().equals(lastSeen.put(member, interests.get()))) {
            differences.clear();
        }
        return interests.isPresent();
    }

    /** Empty if the missing bindings cannot be determined now. */
    private Optional<Gaps> gaps(Member member, List<Member> members, List<Member> read) {
        var notes = member.transport().notedLacks();
        if (notes.isEmpty() && !lastSeen.keySet().containsAll(members)) {
            return Optional.empty();
        }
        var missing = new HashSet<Interest>();
        for (var other : members) {
            var lack = lack(member, other);
            missing.addAll(lack);
            String name = other.group().name();
            if (notes.isPresent() && read.contains(other)) {
                member.transport().noteLack(name, lack);
            } else if (notes.isPresent()) {
                missing.addAll(notBoundOn(member, notes.get().getOrDefault(name, Set.of())));
            }
        }
        return Optional.of(new Gaps(missing));
    }

    private Set<Interest> lack(Member member, Member other) {
        return differences
                .computeIfAbsent(
                        List.of(member, other), pair -> notBoundOn(member, lastSeen.getOrDefault(other, Set.of())))
                .stream()
                .filter(it -> other.transport().mayHaveQueue(it.queue()))
                .collect(Collectors.toSet());
    }

    private Set<Interest> notBoundOn(Member member, Set<Interest> interests) {
        var own = lastSeen.getOrDefault(member, Set.of());
        var unmatched =
                interests.stream().filter(it -> !own.contains(it)).collect(Collectors.toCollection(HashSet::new));
        if (!unmatched.isEmpty()) {
            var standIns = own.stream().map(Survey::inAnyZone).collect(Collectors.toSet());
            unmatched.removeIf(it -> standIns.contains(inAnyZone(it)));
        }
        return unmatched;
    }

    /** Isolated units each have a queue of the same name, and one stands in for another. */
    private static Interest inAnyZone(Interest interest) {
        return new Interest(interest.queue(), "", interest.binding());
    }
}

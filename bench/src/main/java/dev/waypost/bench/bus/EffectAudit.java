package dev.waypost.bench.bus;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares what took effect with what committed. It reads the application's tables, and nothing of the bus's. */
record EffectAudit(List<String> lost, List<String> repeated, List<String> uncommitted, List<String> outOfOrder) {
    /** {@code earlier} is how many of the account's events had committed when this one's transaction looked. */
    record Commit(String token, long earlier) {}

    /** The effects are in the order in which they happened. */
    static EffectAudit of(List<Commit> commits, List<TransferEvent> effects) {
        var audit = new EffectAudit(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        var earlierByToken = commits.stream().collect(Collectors.toMap(Commit::token, Commit::earlier));
        var done = new HashSet<String>();
        var doneByAccount = new HashMap<Integer, Long>();
        for (var effect : effects) {
            Long earlier = earlierByToken.get(effect.token());
            if (earlier == null) {
                audit.uncommitted.add(effect.token());
            } else if (!done.add(effect.token())) {
                audit.repeated.add(effect.token());
            } else if (doneByAccount.merge(effect.account(), 1L, Long::sum) <= earlier) {
                audit.outOfOrder.add(effect.token());
            }
        }
        commits.stream()
                .map(Commit::token)
                .filter(token -> !done.contains(token))
                .forEach(audit.lost::add);
        return audit;
    }

    boolean isClean() {
        return Stream.of(lost, repeated, uncommitted, outOfOrder).allMatch(List::isEmpty);
    }

    @Override
    public String toString() {
        return "lost: %s; took effect twice: %s; rolled back but took effect: %s; out of order: %s"
                .formatted(count(lost), count(repeated), count(uncommitted), count(outOfOrder));
    }

    private static String count(List<String> tokens) {
        return tokens.isEmpty() ? "0" : "%,d (first %s)".formatted(tokens.size(), tokens.get(0));
    }
}

package dev.waypost.bus.internal.zone;

import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Sends one batch: it picks a broker group for each message, and sends to the groups in parallel. */
final class Dispatch {
    /** A thread ends after a minute without work. */
    private static final Executor THREADS = Executors.newCachedThreadPool(work -> {
        var thread = new Thread(work, "waypost-send");
        thread.setDaemon(true);
        return thread;
    });

    private final List<Envelope> envelopes;
    private final List<Outcome> outcomes;
    private final Deadline deadline;

    private Map<Member, List<Leg>> round = new LinkedHashMap<>();

    /** One message to send, with the broker groups to try next if this one has no subscriber for it. */
    private record Leg(int index, List<Member> others) {}

    Dispatch(List<Envelope> envelopes, Deadline deadline) {
        this.envelopes = envelopes;
        this.outcomes = new ArrayList<>(Collections.nCopies(envelopes.size(), Outcome.SENT));
        this.deadline = deadline;
    }

    List<Outcome> to(List<Member> members) {
        for (int index = 0; index < envelopes.size(); index++) {
            var envelope = envelopes.get(index);
            if (envelope.has(Headers.CANCELS)) {
                // Any group may have the delayed message, and after a lost confirm two may.
                for (var member : members) {
                    plan(index, Route.to(member, members));
                }
            } else {
                plan(index, Route.of(envelope, members));
            }
        }
        while (!round.isEmpty()) {
            sendRound();
        }
        return outcomes;
    }

    private void plan(int index, Route route) {
        var choices = route.choices();
        if (choices.isEmpty()) {
            // Only a broker can refuse a decision. One that does not reach it is left to the checker.
            boolean decides = envelopes.get(index).has(Headers.DECIDES);
            outcomes.set(index, decides ? Outcome.unknown(route.problem()) : Outcome.refused(route.problem()));
        } else {
            round.computeIfAbsent(choices.get(0), member -> new ArrayList<>())
                    .add(new Leg(index, choices.subList(1, choices.size())));
        }
    }

    private void sendRound() {
        var legsByMember = round;
        round = new LinkedHashMap<>();
        Executor executor = legsByMember.size() == 1 ? Runnable::run : THREADS;
        var waits = new ArrayList<Runnable>();
        legsByMember.forEach((member, legs) -> {
            var batch = legs.stream().map(leg -> envelopes.get(leg.index())).toList();
            var answer = CompletableFuture.supplyAsync(() -> member.transport().send(batch, deadline), executor);
            waits.add(() -> note(legs, answer.join(), member.status().address()));
        });
        waits.forEach(Runnable::run);
    }

    private void note(List<Leg> legs, List<Outcome> answers, String server) {
        for (int i = 0; i < legs.size(); i++) {
            var leg = legs.get(i);
            var outcome = answers.get(i);
            if (outcome.kind() == Outcome.Kind.UNROUTED && !leg.others().isEmpty()) {
                plan(leg.index(), new Route(leg.others(), ""));
            } else if (outcomes.get(leg.index()).isSent()) {
                // A cancellation goes to every group, and one failure counts for all.
                outcomes.set(leg.index(), outcome.at(server));
            }
        }
    }
}

package dev.waypost.bus.internal.transport.zone;

import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.SendOutcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Sends one batch: it picks a broker group for each message, and sends to the groups in parallel. */
final class BatchDispatcher {
    /** A thread ends after a minute without work. */
    private static final Executor THREADS = Executors.newCachedThreadPool(work -> {
        var thread = new Thread(work, "waypost-send");
        thread.setDaemon(true);
        return thread;
    });

    private final List<Envelope> envelopes;
    private final List<SendOutcome> outcomes;
    private final Deadline deadline;

    private Map<BrokerGroupClient, List<PlannedSend>> round = new LinkedHashMap<>();

    /** One message to send, with the broker groups to try next if this one has no subscriber for it. */
    private record PlannedSend(int index, List<BrokerGroupClient> others) {}

    BatchDispatcher(List<Envelope> envelopes, Deadline deadline) {
        this.envelopes = envelopes;
        this.outcomes = new ArrayList<>(Collections.nCopies(envelopes.size(), SendOutcome.SENT));
        this.deadline = deadline;
    }

    List<SendOutcome> to(List<BrokerGroupClient> clients) {
        for (int index = 0; index < envelopes.size(); index++) {
            var envelope = envelopes.get(index);
            if (envelope.has(Headers.CANCELS)) {
                // Any group may have the delayed message, and after a lost confirm two may.
                for (var client : clients) {
                    assign(index, Route.to(client, clients));
                }
            } else {
                assign(index, Route.of(envelope, clients));
            }
        }
        while (!round.isEmpty()) {
            sendRound();
        }
        return outcomes;
    }

    private void assign(int index, Route route) {
        var choices = route.choices();
        if (choices.isEmpty()) {
            // Only a broker can refuse a decision. One that does not reach it is left to the checker.
            boolean decides = envelopes.get(index).has(Headers.DECIDES);
            outcomes.set(index, decides ? SendOutcome.unknown(route.problem()) : SendOutcome.refused(route.problem()));
        } else {
            round.computeIfAbsent(choices.get(0), client -> new ArrayList<>())
                    .add(new PlannedSend(index, choices.subList(1, choices.size())));
        }
    }

    private void sendRound() {
        var sendsByClient = round;
        round = new LinkedHashMap<>();
        Executor executor = sendsByClient.size() == 1 ? Runnable::run : THREADS;
        var waits = new ArrayList<Runnable>();
        sendsByClient.forEach((client, sends) -> {
            var batch = sends.stream().map(send -> envelopes.get(send.index())).toList();
            var answer = CompletableFuture.supplyAsync(() -> client.transport().send(batch, deadline), executor);
            waits.add(() -> recordOutcomes(sends, answer.join(), client.status().address()));
        });
        waits.forEach(Runnable::run);
    }

    private void recordOutcomes(List<PlannedSend> sends, List<SendOutcome> answers, String server) {
        for (int i = 0; i < sends.size(); i++) {
            var send = sends.get(i);
            var outcome = answers.get(i);
            if (outcome.kind() == SendOutcome.Kind.UNROUTED && !send.others().isEmpty()) {
                assign(send.index(), new Route(send.others(), ""));
            } else if (outcomes.get(send.index()).isSent()) {
                // A cancellation goes to every group, and one failure counts for all.
                outcomes.set(send.index(), outcome.at(server));
            }
        }
    }
}

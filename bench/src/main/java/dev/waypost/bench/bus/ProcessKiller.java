package dev.waypost.bench.bus;

import dev.waypost.bench.BrokerProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Kills processes at random and restarts them. Victims are drawn from a shuffled deck, so every kind gets its turn. */
final class ProcessKiller {
    private static final List<Victim> DECK =
            List.of(Victim.BROKER, Victim.PUBLISHER, Victim.PUBLISHER, Victim.SUBSCRIBER, Victim.SUBSCRIBER);

    enum Victim {
        BROKER,
        PUBLISHER,
        SUBSCRIBER
    }

    private final BrokerProcess broker;
    private final Map<Victim, List<BusApplicationProcess>> services;
    private final Random random;
    private final int meanPauseMillis;
    private final List<Victim> deck = new ArrayList<>();
    private final Map<Victim, Integer> kills = new EnumMap<>(Victim.class);

    ProcessKiller(
            BrokerProcess broker,
            List<BusApplicationProcess> publishers,
            List<BusApplicationProcess> subscribers,
            Random random,
            int meanPauseMillis) {
        this.broker = broker;
        this.services = Map.of(Victim.PUBLISHER, publishers, Victim.SUBSCRIBER, subscribers);
        this.random = random;
        this.meanPauseMillis = meanPauseMillis;
    }

    void killOneAfterAPause() throws IOException, InterruptedException {
        if (deck.isEmpty()) {
            deck.addAll(DECK);
            Collections.shuffle(deck, random);
        }
        var victim = deck.remove(0);
        var candidates = services.get(victim);
        if (candidates == null) {
            pause();
            broker.kill();
            broker.start();
        } else {
            var service = candidates.get(random.nextInt(candidates.size()));
            // Killing a process that is still starting would test nothing.
            service.awaitWorking();
            pause();
            service.kill();
            service.start();
        }
        kills.merge(victim, 1, Integer::sum);
    }

    private void pause() throws InterruptedException {
        Thread.sleep(random.nextInt(2 * meanPauseMillis + 1));
    }

    boolean hasKilledEveryKind() {
        return kills.keySet().containsAll(DECK);
    }

    @Override
    public String toString() {
        return "killed: the broker %d times, a publisher %d times, a subscriber %d times"
                .formatted(Stream.of(Victim.values())
                        .map(victim -> kills.getOrDefault(victim, 0))
                        .toArray());
    }
}

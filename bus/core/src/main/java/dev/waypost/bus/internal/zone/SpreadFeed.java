package dev.waypost.bus.internal.zone;

import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.Feed;
import dev.waypost.bus.internal.transport.QueuePlan;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Consumes one queue on every broker group, or on those of one zone. */
final class SpreadFeed implements Feed {
    private final QueuePlan plan;
    private final BiConsumer<Feed, Arrival> receiver;
    private final Map<Member, Feed> feeds = new ConcurrentHashMap<>();
    private boolean paused;
    private boolean stopped;

    SpreadFeed(QueuePlan plan, BiConsumer<Feed, Arrival> receiver) {
        this.plan = plan;
        this.receiver = receiver;
    }

    synchronized void add(Member member) {
        if (!stopped
                && (plan.zone().isEmpty() || plan.zone().equals(member.group().zone()))) {
            var feed = member.transport().consume(plan, (from, arrival) -> receiver.accept(this, arrival));
            feeds.put(member, feed);
            if (paused) {
                feed.setPaused(true);
            }
        }
    }

    void remove(Member member) {
        var feed = feeds.remove(member);
        if (feed != null) {
            feed.stop();
            feed.close();
        }
    }

    /** A group's outage is no problem of the subscription while it consumes from another. */
    @Override
    public Optional<String> problem() {
        if (feeds.isEmpty()) {
            return Optional.of("There is no broker group in the zone " + plan.zone());
        }
        boolean consuming =
                feeds.values().stream().anyMatch(feed -> feed.problem().isEmpty());
        return feeds.entrySet().stream()
                .filter(entry -> !consuming || entry.getKey().status().connected())
                .flatMap(entry -> entry.getValue().problem().stream())
                .findFirst();
    }

    /** All instances ask the same group, so that the limit does not grow with the number of groups. */
    @Override
    public boolean tryPermit(String name, int limit, Duration period) {
        return feeds.keySet().stream()
                .filter(member -> member.status().connected())
                .min(Comparator.comparing(member -> member.group().name()))
                .map(feeds::get)
                .filter(feed -> feed.tryPermit(name, limit, period))
                .isPresent();
    }

    @Override
    public synchronized void setPaused(boolean paused) {
        this.paused = paused;
        feeds.values().forEach(feed -> feed.setPaused(paused));
    }

    @Override
    public synchronized void stop() {
        stopped = true;
        feeds.values().forEach(Feed::stop);
    }

    @Override
    public void close() {
        feeds.values().forEach(Feed::close);
    }
}

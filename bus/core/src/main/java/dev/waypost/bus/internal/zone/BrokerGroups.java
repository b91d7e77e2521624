package dev.waypost.bus.internal.zone;

import dev.waypost.bus.internal.thread.Deadline;
import dev.waypost.bus.internal.thread.Loop;
import dev.waypost.bus.internal.transport.Arrival;
import dev.waypost.bus.internal.transport.BrokerStatus;
import dev.waypost.bus.internal.transport.DeadQueue;
import dev.waypost.bus.internal.transport.Envelope;
import dev.waypost.bus.internal.transport.Feed;
import dev.waypost.bus.internal.transport.GroupTransport;
import dev.waypost.bus.internal.transport.Headers;
import dev.waypost.bus.internal.transport.Outcome;
import dev.waypost.bus.internal.transport.QueuePlan;
import dev.waypost.bus.internal.transport.Transport;
import dev.waypost.bus.zone.BrokerGroup;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All broker groups as one transport. A single broker is a list of one. */
public final class BrokerGroups implements Transport {
    private static final Duration BETWEEN_SURVEYS = Duration.ofMillis(500);

    private final Membership membership;
    private final Survey survey = new Survey();
    private final Loop loop = new Loop("groups", this::step);
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile boolean started;

    public BrokerGroups(Supplier<List<BrokerGroup>> list, Function<BrokerGroup, GroupTransport> connector) {
        this.membership = new Membership(list, connector);
    }

    public List<Member> members() {
        return membership.members();
    }

    public List<URI> nodes() {
        return members().stream().flatMap(it -> it.group().nodes().stream()).toList();
    }

    /** The listener runs when messages that had to wait may have become sendable. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    /** Only the first call waits for the broker groups. From then on each group's client reconnects by itself. */
    @Override
    public BrokerStatus connect() {
        if (!started) {
            start();
        }
        return status();
    }

    private synchronized void start() {
        if (!started) {
            members().forEach(Member::start);
            members().forEach(Member::awaitFirstTry);
            survey.run(members());
            loop.start();
            started = true;
        }
    }

    private Duration step() {
        boolean listChanged = membership.follow();
        if (survey.run(members()) || listChanged) {
            listeners.forEach(Runnable::run);
        }
        return BETWEEN_SURVEYS;
    }

    /** Connected if any group is, and Waypost only if all that are known are. */
    @Override
    public BrokerStatus status() {
        var members = members();
        if (members.size() == 1) {
            return members.get(0).status();
        }
        var statuses = members.stream().map(Member::status).toList();
        var best = best(statuses);
        return statuses.stream()
                .filter(it -> it.product() != null && !it.waypost())
                .findFirst()
                .map(plain -> new BrokerStatus(best.state(), plain.address(), plain.product(), false, best.problem()))
                .orElse(best);
    }

    /** The best status among the broker groups that an unkeyed message of this publisher could go to. */
    public BrokerStatus statusFor(Envelope envelope) {
        var statuses = Route.candidates(envelope, members()).stream()
                .map(Member::status)
                .toList();
        return statuses.isEmpty()
                ? new BrokerStatus(
                        BrokerStatus.State.UNREACHABLE, status().address(), null, false, Route.noneAtHome(envelope))
                : best(statuses);
    }

    private static BrokerStatus best(List<BrokerStatus> statuses) {
        return statuses.stream().filter(BrokerStatus::connected).findFirst().orElse(statuses.get(0));
    }

    /** Why the start should fail, if a group has turned the login down. */
    public Optional<String> refusal() {
        return members().stream()
                .map(Member::status)
                .filter(status -> status.state() == BrokerStatus.State.LOGIN_REFUSED)
                .map(status -> String.valueOf(status.problem()))
                .findFirst();
    }

    @Override
    public List<Outcome> send(List<Envelope> envelopes, Deadline deadline) {
        connect();
        return new Dispatch(envelopes, deadline).to(members());
    }

    /** The broker groups that could take the message now, in random order. If there is none, throws the reason. */
    public List<String> groupsFor(Envelope envelope, Function<String, RuntimeException> failure) {
        connect();
        var route = Route.of(envelope, members());
        if (route.choices().isEmpty()) {
            throw failure.apply(route.problem());
        }
        return route.choices().stream().map(member -> member.group().name()).toList();
    }

    /** The broker groups for a topic's first keyed message. Outages are ignored, so that all topics get the same. */
    List<String> groupsForNewTopic(Envelope envelope) {
        String chosen = envelope.header(Headers.KEYED_GROUPS);
        return chosen != null
                ? List.of(chosen.split(",", -1))
                : Route.atHome(envelope, members()).stream()
                        .map(member -> member.group().name())
                        .toList();
    }

    @Override
    public Feed consume(QueuePlan plan, BiConsumer<Feed, Arrival> receiver) {
        var feed = new SpreadFeed(plan, receiver);
        membership.consume(feed);
        return feed;
    }

    /** A message is routable if any broker group says so, and unrouted only if all do. */
    @Override
    public List<Outcome> probe(List<Envelope> envelopes, Deadline deadline) {
        var outcomes = new ArrayList<>(Collections.nCopies(envelopes.size(), Outcome.UNROUTED));
        for (var member : members()) {
            var answers = member.outage()
                    .map(reason -> Collections.nCopies(envelopes.size(), Outcome.unknown(reason)))
                    .orElseGet(() -> member.transport().probe(envelopes, deadline));
            for (int i = 0; i < outcomes.size(); i++) {
                if (!outcomes.get(i).isSent() && answers.get(i).kind() != Outcome.Kind.UNROUTED) {
                    outcomes.set(i, answers.get(i));
                }
            }
        }
        return outcomes;
    }

    @Override
    public boolean isQueueGone(String queue) {
        return members().stream()
                .allMatch(member ->
                        member.outage().isEmpty() && member.transport().isQueueGone(queue));
    }

    /** The dead queue of that name in each broker group, by the group's name. */
    public Map<String, DeadQueue> deadQueues(String name, @Nullable String idScope) {
        var queues = new LinkedHashMap<String, DeadQueue>();
        members()
                .forEach(member ->
                        queues.put(member.group().name(), member.transport().deadQueue(name, idScope)));
        return queues;
    }

    @Override
    public synchronized void close() {
        started = true;
        membership.close();
        loop.stop(Deadline.in(Duration.ofSeconds(1)));
    }
}

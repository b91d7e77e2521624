package dev.waypost.engine.salvage;

import dev.waypost.engine.State;
import dev.waypost.engine.chronicle.Note;
import dev.waypost.engine.fact.Fact;
import dev.waypost.engine.fact.FactKind;
import dev.waypost.engine.list.Family;
import dev.waypost.engine.list.ListFacts;
import dev.waypost.engine.queue.MessageFacts;
import dev.waypost.engine.queue.Place;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.Queues;
import dev.waypost.engine.queue.Standing;
import dev.waypost.engine.timer.Timer;
import dev.waypost.engine.topology.TopologyFacts;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.engine.twophase.Preparation;
import dev.waypost.engine.twophase.PreparationFacts;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.journal.FactReader;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Applies the facts after a gap in the journal, allowing for each that it may depend on a lost fact. */
final class Aftermath implements FactReader {
    private final State state;
    private final Remains remains;
    private final Strays strays;
    private final Substitutes substitutes;

    Aftermath(State state, Remains remains, Strays strays, Substitutes substitutes) {
        this.state = state;
        this.remains = remains;
        this.strays = strays;
        this.substitutes = substitutes;
    }

    @Override
    public void read(int kind, Decoder in) {
        // A switch expression, so that the compiler demands a case for each new kind of fact.
        Runnable effect = switch (FactKind.of(kind)) {
            case USER_SAVED,
                    USER_DELETED,
                    PERMISSION_GRANTED,
                    PERMISSION_REVOKED,
                    POLICY_SAVED,
                    POLICY_DELETED,
                    WEBHOOK_SAVED,
                    WEBHOOK_DELETED,
                    VIRTUAL_HOST_CREATED,
                    KEY_HOLDER_SET,
                    DEAD_COPY_NOTED -> () -> state.replay(kind, in);
            case VIRTUAL_HOST_DELETED -> () -> deleteHost(TopologyFacts.HostDeleted.read(in));
            case VIRTUAL_HOST_DESCRIBED -> () -> describe(TopologyFacts.HostDescribed.read(in));
            case EXCHANGE_DECLARED -> () -> declare(TopologyFacts.ExchangeDeclared.read(in));
            case EXCHANGE_DELETED -> () -> delete(TopologyFacts.ExchangeDeleted.read(in));
            case BOUND -> () -> bind(TopologyFacts.Bound.read(in));
            case UNBOUND -> () -> unbind(TopologyFacts.Unbound.read(in));
            case QUEUE_DECLARED -> () -> declare(QueueFacts.Declared.read(in));
            case QUEUE_DELETED -> () -> deleteQueue(QueueFacts.Deleted.read(in).queueId());
            case QUEUE_OWNER_SET -> () -> applyIfDeclared(QueueFacts.OwnerSet.read(in), QueueFacts.OwnerSet::queueId);
            case QUEUE_POLICY_SET ->
                () -> applyIfDeclared(QueueFacts.PolicySet.read(in), QueueFacts.PolicySet::queueId);
            case TTL_RAISES_SET ->
                () -> applyIfDeclared(QueueFacts.TtlRaisesSet.read(in), QueueFacts.TtlRaisesSet::queueId);
            case QUEUE_PURGED ->
                () -> remains.lanesOf(QueueFacts.Purged.read(in).queueId())
                        .values()
                        .forEach(LaneRemains::purge);
            case ENQUEUED -> () -> enqueue(MessageFacts.Enqueued.read(in));
            case MOVED -> () -> move(MessageFacts.Moved.read(in));
            case LIST_APPENDED -> () -> append(ListFacts.Appended.read(in));
            case PREPARED -> () -> prepare(PreparationFacts.Prepared.read(in));
            case PREPARATION_CHECKED -> () -> check(PreparationFacts.Checked.read(in));
            case PREPARED_SET_ASIDE -> () -> setAside(PreparationFacts.SetAside.read(in));
            case PREPARATION_CLOSED -> () -> close(PreparationFacts.Closed.read(in));
            case NOTED -> () -> note(Note.read(in));
            // A salvaged folder has no jobs: their sets may name messages that are lost.
            case JOB_SAVED, JOB_SET_CHANGED, JOB_FORGOTTEN -> () -> {};
            // It has no console sessions either: a logout may be among the lost facts.
            case SESSION_OPENED, SESSION_CLOSED -> () -> {};
            // These are relative to lost state, are recomputed, or occur only in checkpoints.
            case LIST_ADVANCED,
                    STAGED,
                    UNSTAGED,
                    DELAYED_ID_ADDED,
                    DELAYED_COUNT_CHANGED,
                    QUEUE_IDS_USED,
                    LANES_RESTORED,
                    PLACE_RESTORED,
                    LIST_RESTORED,
                    DELAYED_IDS_RESTORED -> () -> {};
        };
        effect.run();
    }

    private void deleteHost(TopologyFacts.HostDeleted fact) {
        state.queues.in(fact.name()).forEach(queue -> deleteQueue(queue.id()));
        if (state.topology.findHost(fact.name()) != null) {
            fact.applyTo(state.topology);
        }
    }

    private void describe(TopologyFacts.HostDescribed fact) {
        substitutes.ensureHost(fact.name());
        fact.applyTo(state.topology);
    }

    private void declare(TopologyFacts.ExchangeDeclared fact) {
        substitutes.ensureHost(fact.host());
        fact.applyTo(state.topology);
    }

    private void delete(TopologyFacts.ExchangeDeleted fact) {
        if (hasExchange(fact.host(), fact.name())) {
            fact.applyTo(state.topology);
        }
    }

    private void bind(TopologyFacts.Bound fact) {
        substitutes.ensureHost(fact.host());
        if (hasExchange(fact.host(), fact.binding().source())) {
            fact.applyTo(state.topology);
        } else {
            substitutes.lostExchange(fact.host(), fact.binding().source());
        }
    }

    private void unbind(TopologyFacts.Unbound fact) {
        if (hasExchange(fact.host(), fact.binding().source())
                && state.topology
                        .host(fact.host())
                        .exchange(fact.binding().source())
                        .bindings()
                        .contains(fact.binding())) {
            fact.applyTo(state.topology);
        }
    }

    private void declare(QueueFacts.Declared fact) {
        substitutes.ensureHost(fact.host());
        Queue former = state.queues.find(fact.host(), fact.declaration().name());
        if (former != null) {
            deleteQueue(former.id());
        }
        fact.applyTo(state.queues);
    }

    private <F extends Fact<Queues>> void applyIfDeclared(F fact, ToLongFunction<F> queueId) {
        if (state.queues.find(queueId.applyAsLong(fact)) != null) {
            fact.applyTo(state.queues);
        }
    }

    private void deleteQueue(long queueId) {
        Queue queue = state.queues.find(queueId);
        if (queue != null) {
            new QueueFacts.Deleted(queueId, queue.host(), queue.name()).applyTo(state.queues);
        }
        remains.forgetQueue(queueId);
    }

    private void enqueue(MessageFacts.Enqueued fact) {
        strays.accountFor(fact.entry().address());
        remains.lane(fact.queueId(), fact.priority())
                .put(Kept.ready(new Place(fact.priority(), fact.offset(), fact.entry())));
    }

    private void move(MessageFacts.Moved fact) {
        strays.accountFor(fact.place().entry().address());
        LaneRemains lane = remains.lane(fact.queueId(), fact.place().priority());
        if (fact.to() == Standing.GONE) {
            lane.remove(fact.place().offset());
        } else {
            lane.put(Kept.after(fact));
        }
    }

    private void append(ListFacts.Appended fact) {
        if (fact.family() == Family.DELAY_TIMERS) {
            Timer timer = Timer.LAYOUT.read(fact.element());
            strays.accountFor(timer.entry().address());
            remains.delay(timer);
        } else if (Set.of(Family.SEEN_IDS, Family.CANCELLED_IDS, Family.DECISIONS)
                .contains(fact.family())) {
            fact.applyTo(state.lists);
        }
    }

    private void prepare(PreparationFacts.Prepared fact) {
        strays.accountFor(fact.message().entry().address());
        fact.applyTo(state.preparations);
    }

    private void check(PreparationFacts.Checked fact) {
        if (state.preparations.find(fact.id()) != null) {
            fact.applyTo(state.preparations);
        }
    }

    private void setAside(PreparationFacts.SetAside fact) {
        Preparation open = state.preparations.find(fact.id());
        if (open != null && !open.isSetAside()) {
            fact.applyTo(state.preparations);
        }
    }

    private void close(PreparationFacts.Closed fact) {
        if (state.preparations.find(fact.id()) != null) {
            fact.applyTo(state.preparations);
        }
    }

    private void note(@Nullable Note note) {
        if (note instanceof Note.DelayEnded ended) {
            strays.accountFor(ended.address());
            remains.endDelay(ended.address());
        } else if (note instanceof Note.Delayed again) {
            remains.resumeDelay(again.address());
        } else if (note instanceof Note.Decided decided) {
            strays.accountFor(decided.address());
        }
    }

    private boolean hasExchange(String hostName, String exchange) {
        VirtualHost host = state.topology.findHost(hostName);
        return host != null && host.findExchange(exchange) != null;
    }
}

package dev.waypost.engine.shard;

import dev.waypost.engine.admin.AccountChanges;
import dev.waypost.engine.admin.VirtualHostLifecycle;
import dev.waypost.engine.api.fact.FactKind;
import dev.waypost.engine.api.fact.MessageFacts;
import dev.waypost.engine.feature.EngineContext;
import dev.waypost.engine.feature.policy.PolicyFollower;
import dev.waypost.engine.metadata.PermissionRegistry;
import dev.waypost.engine.metadata.UserRegistry;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueFacts;
import dev.waypost.engine.queue.QueueMoveFacts;
import dev.waypost.engine.runtime.FactRecorder;
import dev.waypost.engine.shard.move.QueueMover;
import dev.waypost.store.codec.Decoder;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Records and applies the facts of the shard that decides on the metadata, as a follower would. Unlike a follower, this
 * shard has clients and messages of its own, which some of the facts concern.
 */
record MetadataCopier(
        EngineContext context,
        FactRecorder recorder,
        PolicyFollower follower,
        AccountChanges accounts,
        VirtualHostLifecycle hosts,
        QueueMover mover) {
    void copy(ByteBuffer facts) {
        Set<Long> moving = new LinkedHashSet<>();
        MetadataFacts.forEach(facts, (kind, fact) -> {
            copy(kind, fact);
            if (kind == FactKind.QUEUE_MOVE_SET) {
                moving.add(QueueMoveFacts.QueueMoveSet.read(new Decoder(fact)).queueId());
            }
        });
        // Only now, since what that sends has to name the new version.
        moving.forEach(id -> queue(id).ifPresent(mover::phaseChanged));
        follower.reassignExchanges();
        context.clock.requestRound();
    }

    private void copy(FactKind kind, byte[] fact) {
        Decoder in = new Decoder(fact);
        switch (kind) {
            case USER_DELETED -> {
                accounts.closeConnectionsOf(UserRegistry.UserDeleted.read(in).name());
                replay(kind, fact);
            }
            case PERMISSION_GRANTED -> {
                replay(kind, fact);
                accounts.applyToOpenConnections(
                        PermissionRegistry.PermissionGranted.read(in).permission());
            }
            case PERMISSION_REVOKED -> {
                var revoked = PermissionRegistry.PermissionRevoked.read(in);
                accounts.revoke(revoked.user(), revoked.host());
            }
            case VIRTUAL_HOST_DELETED ->
                hosts.deleteNow(context.topology.host(
                        MessageFacts.VirtualHostDeleted.read(in).name()));
            case QUEUE_DECLARED -> {
                replay(kind, fact);
                context.systemQueues.queuesChanged();
            }
            case QUEUE_DELETED -> {
                queue(MessageFacts.QueueDeleted.read(in).queueId()).ifPresent(context.queues::delete);
                context.systemQueues.queuesChanged();
            }
            case QUEUE_PLACED -> {
                var placed = QueueFacts.QueuePlaced.read(in);
                queue(placed.queueId()).ifPresent(queue -> context.queues.place(queue, placed.shard()));
            }
            case QUEUE_MOVE_SET ->
                queue(QueueMoveFacts.QueueMoveSet.read(in).queueId()).ifPresent(queue -> replay(kind, fact));
            case QUEUE_OWNER_SET ->
                queue(QueueFacts.QueueOwnerSet.read(in).queueId()).ifPresent(queue -> replay(kind, fact));
            case QUEUE_POLICY_SET ->
                queue(QueueFacts.QueuePolicySet.read(in).queueId()).ifPresent(queue -> replay(kind, fact));
            default -> replay(kind, fact);
        }
    }

    /** This shard deletes its own queues first, and tells the other afterwards. */
    private Optional<Queue> queue(long id) {
        return Optional.ofNullable(context.queues.find(id));
    }

    private void replay(FactKind kind, byte[] fact) {
        recorder.appendCopy(kind, fact);
        follower.read(kind.code(), new Decoder(fact));
    }
}

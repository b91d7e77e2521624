package dev.waypost.cluster.connection;

import dev.waypost.cluster.peer.LinkPurpose;
import dev.waypost.cluster.peer.PeerConnector;
import dev.waypost.cluster.peer.PeerLink;
import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.store.codec.Encoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A link to a leader on another node. */
final class RemoteLeaderLink implements LeaderLink, PeerLink.Receiver {
    private final LeaderLink.Receiver receiver;
    private final VerifiedPasswords passwords;
    private final LinkCodec codec = new LinkCodec(this::sendFrame);
    private final List<byte[]> early = new ArrayList<>();
    private @Nullable PeerLink link;
    private boolean isClosed;

    private RemoteLeaderLink(LeaderLink.Receiver receiver, VerifiedPasswords passwords) {
        this.receiver = receiver;
        this.passwords = passwords;
    }

    /** The receiver is told of a failure on the executor, since it must not hear of it before this returns. */
    static LeaderLink open(
            PeerConnector connector,
            String leader,
            LeaderLink.Receiver receiver,
            VerifiedPasswords passwords,
            Executor later) {
        RemoteLeaderLink opening = new RemoteLeaderLink(receiver, passwords);
        var unused = connector
                .callAsync(leader, LinkPurpose.CONNECTIONS, new Encoder())
                .whenComplete((reply, failure) -> {
                    if (failure == null) {
                        opening.opened(reply.link());
                    } else {
                        later.execute(receiver::onBroken);
                    }
                });
        return opening;
    }

    @Override
    public synchronized void send(List<ToLeader> messages) {
        codec.writeToLeader(messages);
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        Optional.ofNullable(link).ifPresent(PeerLink::close);
    }

    @Override
    public void onFrame(byte[] frame) {
        receiver.onMessages(LinkCodec.readToNode(frame, passwords::reuseIn));
    }

    @Override
    public void onClosed(IOException cause) {
        receiver.onBroken();
    }

    private synchronized void opened(PeerLink open) {
        link = open;
        if (isClosed) {
            open.close();
        } else {
            open.receiveWith(this);
            early.forEach(open::send);
            early.clear();
        }
    }

    private void sendFrame(byte[] frame) {
        if (link == null) {
            early.add(frame);
        } else {
            link.send(frame);
        }
    }
}

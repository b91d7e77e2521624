package dev.waypost.cluster.connection;

import dev.waypost.engine.api.link.ToLeader;
import dev.waypost.engine.api.link.ToNode;
import java.util.List;

/** A node's end of one link to the leader. Usable from any thread. */
public interface LeaderLink {
    /** Returns at once. What is sent after the link has broken is lost. */
    void send(List<ToLeader> messages);

    void close();

    interface Receiver {
        void onMessages(List<ToNode> messages);

        /** Also called if the link could not be opened. */
        void onBroken();
    }

    interface Dialer {
        /** Returns at once, with a link that holds what is sent until it is open. */
        LeaderLink open(String leader, Receiver receiver);
    }
}

package dev.waypost.engine.api.link;

import java.util.List;

/** The leader's end of one link to a node's connection layer. Usable from any thread. */
public interface NodeLink {
    String node();

    /** Returns at once. What is sent after the link has broken is lost. */
    void send(List<ToNode> messages);

    void close();
}

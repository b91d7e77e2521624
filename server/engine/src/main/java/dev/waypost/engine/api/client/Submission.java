package dev.waypost.engine.api.client;

import java.util.List;

/**
 * The commands that one read of a socket yielded.
 *
 * @param whenHandled runs on the engine's thread, and lets the peer read more
 */
public record Submission(ClientPeer peer, List<Command> commands, Runnable whenHandled) {}

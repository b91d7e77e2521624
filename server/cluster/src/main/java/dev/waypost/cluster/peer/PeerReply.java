package dev.waypost.cluster.peer;

import dev.waypost.store.codec.Decoder;

/** A peer's reply to a call, and the link that stays open to it. */
public record PeerReply(Decoder content, PeerLink link) {}

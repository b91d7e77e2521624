package dev.waypost.cluster.wire;

import dev.waypost.store.codec.Decoder;

/** A peer's reply to a call, and the link that stays open to it. */
public record Answer(Decoder content, Link link) {}

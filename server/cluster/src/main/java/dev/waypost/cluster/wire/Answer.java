package dev.waypost.cluster.wire;

import dev.waypost.store.codec.Decoder;

/** What a called node answered, and the link that stays open to it. */
public record Answer(Decoder content, Link link) {}

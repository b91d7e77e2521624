package dev.waypost.engine.api.shard;

import dev.waypost.engine.api.message.Message;
import java.util.List;

/**
 * A message on its way from one shard to another, which stores it once for all of its envelopes.
 *
 * @param address where the sender has it
 */
public record ForwardedMessage(Message message, long address, List<Envelope> envelopes) {}

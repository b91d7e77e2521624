package dev.waypost.engine.api.client;

/**
 * A request on a channel; channel 0 is the connection itself.
 *
 * @param correlation means nothing to the engine, and comes back with the answer or the refusal
 * @param wantsAnswer false if only a refusal should come back
 */
public record Command(int channel, int correlation, boolean wantsAnswer, Request request) {}

package dev.waypost.engine.api.client;

/** An event on a channel, with the correlation of the command that it answers, or 0. */
public record Output(int channel, int correlation, Event event) {}

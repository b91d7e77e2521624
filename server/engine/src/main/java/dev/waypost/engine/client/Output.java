package dev.waypost.engine.client;

/** An event on a channel, with the correlation of the command that it answers, or 0. */
public record Output(int channel, int origin, Event event) {}

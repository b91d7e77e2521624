package dev.waypost.cli.history;

/** The end of a time range. The API reads its precision from the text, so 12:00 includes all of that minute. */
public record EndTime(String text) {}

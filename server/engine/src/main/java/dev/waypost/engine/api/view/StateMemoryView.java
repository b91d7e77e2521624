package dev.waypost.engine.api.view;

import java.util.SortedMap;

/** How much of the memory for state each virtual host uses. What belongs to no host is under the empty name. */
public record StateMemoryView(long limitBytes, SortedMap<String, Long> bytesByHost) {}

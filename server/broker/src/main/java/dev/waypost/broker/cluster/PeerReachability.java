package dev.waypost.broker.cluster;

import java.util.List;

/** The other nodes that answer this one, and those that do not. A node that has yet to be tried is in neither list. */
public record PeerReachability(List<String> reachable, List<String> unreachable) {}

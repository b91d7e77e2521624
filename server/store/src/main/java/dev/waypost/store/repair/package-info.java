/**
 * Verifies the journal's files, repairs them from other replicas, and answers those replicas' requests.
 * Nothing is written that has not passed its checksum, and nothing that may be the only good copy is dropped.
 */
@NullMarked
package dev.waypost.store.repair;

import org.jspecify.annotations.NullMarked;

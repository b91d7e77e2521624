/**
 * What every rule runs on: the time of the present round and its deadlines, the sharing of that round between virtual
 * hosts, the recording of facts, and the count of memory for state. It knows nothing of queues or exchanges.
 */
@NullMarked
package dev.waypost.engine.runtime;

import org.jspecify.annotations.NullMarked;

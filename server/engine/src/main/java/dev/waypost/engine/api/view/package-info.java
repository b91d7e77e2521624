/**
 * Copies of the engine's state for other threads: queues, exchanges, connections, alarms, counters and listings of live
 * messages. They are made on the engine's thread and never change afterwards. Making one changes no queue.
 */
@NullMarked
package dev.waypost.engine.api.view;

import org.jspecify.annotations.NullMarked;

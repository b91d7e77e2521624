/**
 * Stores messages in the journal and reads them back, without ever blocking the engine. Recent messages come from
 * memory; older ones are read ahead on another thread, so a cold read stalls one queue only.
 */
@NullMarked
package dev.waypost.engine.shelf;

import org.jspecify.annotations.NullMarked;

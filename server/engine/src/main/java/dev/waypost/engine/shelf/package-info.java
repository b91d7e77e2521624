/**
 * Messages into the journal and out of it again, without ever blocking the engine.
 * Recent ones come from memory; older ones are read ahead on another thread, so a cold read stalls one queue only.
 */
@NullMarked
package dev.waypost.engine.shelf;

import org.jspecify.annotations.NullMarked;

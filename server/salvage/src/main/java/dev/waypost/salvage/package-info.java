/**
 * Finds every live message of a data folder that may be damaged, and can write the intact ones to a new folder.
 * Facts are replayed as usual up to the <em>gap</em>, the first lost fact. Each later fact is applied on its own,
 * as far as it can be. It rebuilds the engine's state with the engine's own code, so it is the one module that may
 * use more than {@code engine.api}. Internal: not part of the public API.
 */
@NullMarked
package dev.waypost.salvage;

import org.jspecify.annotations.NullMarked;

/**
 * One message's life, put together from the facts about it and its copies, as one user may see it.
 * For a live message that is older than history, the queues themselves say where it stands.
 */
@NullMarked
package dev.waypost.history.story;

import org.jspecify.annotations.NullMarked;

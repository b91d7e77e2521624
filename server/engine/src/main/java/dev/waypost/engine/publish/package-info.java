/**
 * A client's publish: what is checked, where the message goes, and what the client hears back. In a transaction the
 * message is routed and stored at once, and is enqueued at the commit.
 */
@NullMarked
package dev.waypost.engine.publish;

import org.jspecify.annotations.NullMarked;

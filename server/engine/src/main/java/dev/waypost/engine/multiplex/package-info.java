/**
 * Makes several shards look like one engine to a client. Start reading at
 * {@link dev.waypost.engine.multiplex.ShardRouter}.
 */
@NullMarked
package dev.waypost.engine.multiplex;

import org.jspecify.annotations.NullMarked;

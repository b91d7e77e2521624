/**
 * The commands for queues, and for putting messages into them and taking messages out.
 * Publishing and consuming go through the HTTP gateway.
 */
@NullMarked
package dev.waypost.cli.queue;

import org.jspecify.annotations.NullMarked;

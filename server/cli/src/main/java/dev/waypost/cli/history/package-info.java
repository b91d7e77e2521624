/**
 * The commands that find messages in the history, show their lives, and act on many at once.
 * The broker does the work, as a job; a command starts it and follows it.
 */
@NullMarked
package dev.waypost.cli.history;

import org.jspecify.annotations.NullMarked;

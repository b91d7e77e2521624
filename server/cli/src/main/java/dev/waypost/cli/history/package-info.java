/**
 * The commands that search the history, trace a message, and run bulk jobs. The broker does a job's work; a command
 * starts the job and polls it.
 */
@NullMarked
package dev.waypost.cli.history;

import org.jspecify.annotations.NullMarked;

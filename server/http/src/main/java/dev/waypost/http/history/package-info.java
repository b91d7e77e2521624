/**
 * The routes of history: search, a message's timeline, reports on a queue, and bulk actions with their jobs.
 * Each user sees and moves only what their permissions reach, whatever their tags.
 */
@NullMarked
package dev.waypost.http.history;

import org.jspecify.annotations.NullMarked;

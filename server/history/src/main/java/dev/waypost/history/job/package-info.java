/**
 * Bulk actions: resend, redrive, discard, cancel and release. A job finds its messages beside the engine, and has the
 * engine act on a few at a time. Each step is recorded with the job's position, so a job resumes after a restart.
 */
@NullMarked
package dev.waypost.history.job;

import org.jspecify.annotations.NullMarked;

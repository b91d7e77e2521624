/**
 * Delay, expiry, retry, order by key and the other delivery features all at once, over a disk that fails. The
 * broker goes idle after each step, so the model is exact about time. A seed fixes the whole run.
 */
package dev.waypost.engine.lockstep;

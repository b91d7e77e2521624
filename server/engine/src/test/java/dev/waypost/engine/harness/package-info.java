/**
 * The real engine and store on a simulated disk, for tests that read as requests in and events out.
 * Nothing here has a thread or a clock of its own.
 */
package dev.waypost.engine.harness;

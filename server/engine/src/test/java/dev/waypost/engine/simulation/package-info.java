/**
 * Random clients against the real engine and store, over a disk that fails, checked against a model.
 * A seed fixes the whole run.
 */
package dev.waypost.engine.simulation;

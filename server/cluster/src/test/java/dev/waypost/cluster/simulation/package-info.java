/**
 * The engine's simulations against three nodes, with the real store, engine and log classes over a model of Raft.
 * A seed fixes the whole run.
 */
package dev.waypost.cluster.simulation;

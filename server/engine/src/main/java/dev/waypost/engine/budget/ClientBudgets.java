package dev.waypost.engine.budget;

/** What all the clients of one process share, whichever port they come by. */
public record ClientBudgets(WorkMemory memory, Descriptors descriptors) {}

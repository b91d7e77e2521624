package dev.waypost.engine.api.budget;

/** What all the clients of one process share, whichever port they come by. */
public record ClientBudgets(WorkMemory memory, FileDescriptorBudget descriptors) {}

/**
 * What a command reads and writes: variables, input files, tables, JSON, progress and failures.
 * Whatever text it is given, nothing leaves here that a terminal would take for an instruction.
 */
@NullMarked
package dev.waypost.cli.terminal;

import org.jspecify.annotations.NullMarked;

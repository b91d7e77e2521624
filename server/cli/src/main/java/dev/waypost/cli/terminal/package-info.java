/**
 * What a command reads and writes: variables, input files, tables, JSON, progress and failures. Control characters are
 * escaped, so that no printed text can instruct the terminal.
 */
@NullMarked
package dev.waypost.cli.terminal;

import org.jspecify.annotations.NullMarked;

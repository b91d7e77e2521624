/**
 * The {@code waypost} command.
 * It turns flags, variables and a TOML file into an embedded broker, and failures into one line and an exit status.
 */
@NullMarked
package dev.waypost.cli;

import org.jspecify.annotations.NullMarked;

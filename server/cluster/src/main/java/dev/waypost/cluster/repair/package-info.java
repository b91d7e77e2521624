/** Lets nodes repair their data folders from each other: the requests between them, and a folder that does not open. */
@NullMarked
package dev.waypost.cluster.repair;

import org.jspecify.annotations.NullMarked;

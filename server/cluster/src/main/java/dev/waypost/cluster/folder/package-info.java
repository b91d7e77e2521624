/** What a node keeps in its data folder beside the broker's files, and snapshots of a whole folder. */
@NullMarked
package dev.waypost.cluster.folder;

import org.jspecify.annotations.NullMarked;

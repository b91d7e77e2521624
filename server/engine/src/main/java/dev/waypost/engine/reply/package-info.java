/**
 * Direct reply-to: answers go straight to the channel that asked, through no queue.
 * They are not stored, and are lost if that channel has gone.
 */
@NullMarked
package dev.waypost.engine.reply;

import org.jspecify.annotations.NullMarked;

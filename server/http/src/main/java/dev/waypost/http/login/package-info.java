/**
 * Who is calling: Basic credentials or the console's session, then tags and the virtual host.
 * The user is looked up for every request, so a change to one counts at once.
 */
@NullMarked
package dev.waypost.http.login;

import org.jspecify.annotations.NullMarked;

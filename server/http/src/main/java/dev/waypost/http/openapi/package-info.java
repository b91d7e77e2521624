/**
 * The API's reference, in OpenAPI 3.1.
 * It is made from the route table, so it lists exactly what is served.
 */
@NullMarked
package dev.waypost.http.openapi;

import org.jspecify.annotations.NullMarked;

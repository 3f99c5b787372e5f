/** The entry points that ProM finds, and all that touches its classes. */
package org.counterflow.prom;

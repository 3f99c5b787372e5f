/**
 * Counterfactual explanations for the cases of an event log, from Java 8 or later.
 *
 * <p>Start an {@link org.counterflow.Engine}, give it a log, and ask the
 * {@link org.counterflow.Study} that it returns. The analysis runs in Python; this package needs only the JDK.
 */
package org.counterflow;

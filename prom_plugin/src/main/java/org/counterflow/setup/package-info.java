/** Finds a Python, and installs the package's engine in an environment of its own. */
package org.counterflow.setup;

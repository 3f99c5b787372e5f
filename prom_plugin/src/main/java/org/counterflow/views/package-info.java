/** The plugin's Swing pages and views. They use no class of ProM's, so they are tested without it. */
package org.counterflow.views;

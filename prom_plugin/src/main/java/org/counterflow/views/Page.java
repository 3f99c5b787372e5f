package org.counterflow.views;

import java.util.function.UnaryOperator;
import javax.swing.JComponent;
import org.counterflow.Study;

/** A page of the wizard. Everything but {@link #prepare} is called on Swing's thread. */
interface Page {
  String title();

  JComponent component();

  /** Asks the engine what the page offers, and returns what puts that on the page. */
  Runnable prepare(Study study);

  /** What the user entered, as a change to the study that is yet to be made. */
  UnaryOperator<Study> entered();

  /** Called when the page goes off show. */
  default void leave() { }
}

package org.counterflow.prom;

import java.util.prefs.BackingStoreException;
import java.util.prefs.Preferences;

/** Makes ProM scan this package again at its next start. The installer runs it. */
public final class ForgetPlugins {
  private static final String CACHE = "org/processmining/framework/plugin/_plugincache/counterflow";

  private ForgetPlugins() { }

  /** Takes no arguments. */
  public static void main(String[] args) throws BackingStoreException {
    if (Preferences.userRoot().nodeExists(CACHE)) {
      Preferences.userRoot().node(CACHE).removeNode();
    }
  }
}

import subprocess
import sys

from counterflow_bridge import jars

FROM_A_THREAD = """
import sys, threading, jpype
from counterflow_bridge import jvm
thread = threading.Thread(target=jvm.start, args=([sys.argv[1]],))
thread.start()
thread.join()
print(jpype.JClass("org.counterflow.EventLog")("log").getClass().getSimpleName())
"""


def test_python_exits_when_a_worker_thread_started_the_jvm(tmp_path):
    jars.build_jar(tmp_path / "bridge.jar", jars.sources(jars.BRIDGE))
    command = [sys.executable, "-c", FROM_A_THREAD, tmp_path / "bridge.jar"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert (run.returncode, run.stdout) == (0, "EventLog\n")

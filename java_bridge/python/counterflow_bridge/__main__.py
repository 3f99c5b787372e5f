"""`python -m counterflow_bridge`: build the Java API's jar, or run a Java program under JPype."""

import argparse
import os
import sys
from pathlib import Path

from counterflow.errors import InputError
from counterflow_bridge import jars


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m counterflow_bridge")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("jar", help="build the Java API").add_argument("jar", type=Path)
    run = commands.add_parser("run", help="run a Java program with the engine in its process")
    run.add_argument("-cp", "--classpath", required=True, help="as for java; it must hold the API's jar")
    run.add_argument("main_class")
    run.add_argument("arguments", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    try:
        if given.command == "jar":
            jars.build_jar(given.jar, jars.sources(jars.BRIDGE))
            return 0
        from counterflow_bridge import jvm

        jvm.start(given.classpath.split(os.pathsep))
        return jvm.run_main(given.main_class, given.arguments)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())

"""`python -m counterflow_bridge`: what Java developers need from the command line."""

import argparse
import os
import sys
from pathlib import Path

from counterflow.errors import InputError
from counterflow_bridge import jars, package
from counterflow_bridge.prom_home import find_home


def main() -> int:
    given = _parser().parse_args()
    try:
        if given.command == "jar":
            jars.build_jar(given.jar, jars.sources(jars.BRIDGE))
        elif given.command == "classpath":
            print(*package.compile_classpath(find_home(given.home)), sep=os.pathsep)
        else:
            from counterflow_bridge import jvm

            jvm.start(given.classpath.split(os.pathsep))
            return jvm.run_main(given.main_class, given.arguments)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m counterflow_bridge")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("jar", help="build the Java API").add_argument("jar", type=Path)
    run = commands.add_parser("run", help="run a Java program with the engine in its process")
    run.add_argument("-cp", "--classpath", required=True, help="as for java; it must hold the API's jar")
    run.add_argument("main_class")
    run.add_argument("arguments", nargs=argparse.REMAINDER)
    classpath = commands.add_parser(
        "classpath", help="print the jars of a ProM that the plugin is built against"
    )
    classpath.add_argument("home", type=Path)
    return parser


if __name__ == "__main__":
    sys.exit(main())

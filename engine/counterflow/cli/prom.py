"""`counterflow prom`: the plugin for ProM."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Install the ProM plugin, remove it, or start ProM with it.", no_args_is_help=True)

Home = Annotated[
    Path, typer.Option(envvar="PROM_HOME", metavar="DIR", help="ProM's folder, which holds ProM.ini.")
]
Files = Annotated[
    list[Path] | None, typer.Argument(exists=True, dir_okay=False, help="Logs and nets to import.")
]


@app.command()
def install(home: Home) -> None:
    """Build the plugin against this ProM and register it. Needs a JDK."""
    from counterflow_bridge import installer

    print(f'Installed in {installer.install(home)}. Restart ProM and look for the action "Counterflow".')


@app.command()
def uninstall(home: Home) -> None:
    """Remove the plugin from this ProM."""
    from counterflow_bridge import installer

    print("Removed the plugin." if installer.uninstall(home) else "The plugin was not installed.")


@app.command()
def run(home: Home, files: Files = None) -> None:
    """Start ProM with the engine in the same process."""
    from counterflow_bridge import installer

    raise typer.Exit(installer.run(home, files or ()))

"""`counterflow prom`: the plugin for ProM."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Package, install or remove the ProM plugin, or start ProM with it.", no_args_is_help=True
)

Home = Annotated[
    Path, typer.Option(envvar="PROM_HOME", metavar="DIR", help="ProM's folder, which holds ProM.ini.")
]
Files = Annotated[
    list[Path] | None, typer.Argument(exists=True, dir_okay=False, help="Logs and nets to import.")
]


@app.command()
def package(
    home: Home,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="The repository's folder.")
    ],
    url: Annotated[
        str, typer.Option(help="The folder's address, if it is not to be ProM's PACKAGE_URL.")
    ] = "",
) -> None:
    """Build a repository that ProM's Package Manager installs from. Needs a JDK; its users do not."""
    from counterflow_bridge.package import write_repository

    index = write_repository(home, output, url)
    print(f"Wrote {index}. Put this line in ProM.ini, and install Counterflow in the Package Manager:")
    print(f"PACKAGE_URL = {url.rstrip('/') or index.resolve().parent.as_uri()}/{index.name}")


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

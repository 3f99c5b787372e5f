"""Tetrad's knowledge and graph files in; its graph text and DOT out."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import permutations, product
from pathlib import Path
from typing import cast, get_args
from urllib.parse import unquote

from counterflow.errors import InputError
from counterflow.files import read_text
from counterflow.model.discovery.graph import CausalGraph, Edge, Mark

Pair = tuple[str, str]
Tiers = tuple[tuple[str, ...], ...]

MAX_LENGTH = 2_000_000
MAX_NAMES = 1_000
MAX_WORDS = 16  # in one name without quotes

_QUOTED = r'"(?:[^"]|"")++"|`(?:[^`]|``)++`|\u201c[^\u201c\u201d]++\u201d'
_WORD = re.compile(rf"{_QUOTED}|[^\s,;]+")
_FIELD = re.compile(rf"{_QUOTED}|[^\s,;][^\t,;]*")
_TIER = re.compile(r"(?:tier\s*)?(\d{1,9})([*-]*)[.:]?(?:[\s,;]+(.*))?", re.IGNORECASE)
_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_REVERSED = {"<--": "-->", "<-o": "o->", "<-": "-->"}
_MARKS = "|".join([*get_args(Mark), *_REVERSED, "->"])
_EDGE = re.compile(rf"(?:\d+[.)]\s+)?+({_QUOTED}|.+?)\s({_MARKS})\s(.+)")
# Tetrad may follow an edge with its properties and its bootstrap frequencies.
_REMARKS = re.compile(rf"(?:\s(?:dd|nl|pd|pl)){{1,2}}$|\s\[(?:no edge|edge|\S+ (?:{_MARKS}) \S+)\]:.*")
_HEADING = re.compile(r"graph\s+(nodes|edges)\s*:?(.*)", re.IGNORECASE)
_APPENDIX = re.compile(r"(graph (node )?attributes|\w+ triples).*:", re.IGNORECASE)
# Tetrad splits at white space, commas and semicolons, and takes a name in brackets for a latent variable.
_UNFIT_FOR_TETRAD = re.compile(r'[\s,;%"`\u201c]|^[^\w]')
_DOT_ENDS = {"<": "normal", ">": "normal", "o": "odot", "-": "none"}


class _Names:
    """Finds the features on a line, whose names may hold the separator themselves."""

    def __init__(self, resolve: Callable[[str], str]) -> None:
        self._resolve = resolve
        self._found: dict[str, str | InputError] = {}
        self.seen: dict[str, None] = {}

    def one(self, text: str) -> str:
        text = text.strip()
        if text not in self._found:
            self._found[text] = self._look_up(text)
        if isinstance(name := self._found[text], InputError):
            raise InputError(*name.args)
        self.seen[name] = None
        if len(self.seen) > MAX_NAMES:
            raise InputError(f"The file names over {MAX_NAMES:,} features. Keep those of the study.")
        return name

    def several(self, text: str) -> list[str]:
        separated = re.search(r"[\t,;]", re.sub(rf"{_QUOTED}|\([^()]*+\)", "", text))
        spans = [piece.span() for piece in (_FIELD if separated else _WORD).finditer(text)]
        names, at = [], 0
        while at < len(spans):
            name, pieces = self._shortest(text, spans[at : at + MAX_WORDS])
            names.append(name)
            at += pieces
        return names

    def _shortest(self, text: str, spans: list[tuple[int, int]]) -> tuple[str, int]:
        """The first name, and how many pieces it takes."""
        errors = []
        for pieces, (_, end) in enumerate(spans, 1):
            try:
                return self.one(text[spans[0][0] : end]), pieces
            except InputError as error:
                errors.append(error)
        raise InputError(f'{errors[0]} Write each name in full, in "quotes" if it has spaces.')

    def _look_up(self, text: str) -> str | InputError:
        if re.fullmatch(_QUOTED, text):
            text = text[1:-1].replace(text[0] * 2, text[0])
        try:
            return self._resolve(text)
        except InputError as error:
            for spelling in (unquote(text), text.replace(".", " ")):  # see `_tetrad_name`
                with suppress(InputError):
                    return self._resolve(spelling)
            return error


@dataclass
class _Statements:
    """What a knowledge file has said so far."""

    names: _Names
    required: set[Pair] = field(default_factory=set)
    forbidden: set[Pair] = field(default_factory=set)
    tiers: dict[int, dict[str, None]] = field(default_factory=dict)
    flags: dict[int, str] = field(default_factory=dict)
    causes: list[str] = field(default_factory=list)  # the first of a group's two lines

    def add(self, section: str, line: str) -> None:
        if section == "addtemporal":
            self._add_tier(line)
            return
        pairs = self.required if section.startswith("require") else self.forbidden
        names = self.names.several(re.sub(r"\s--?>\s", "\t", line))
        if section.endswith("group"):
            pairs.update(product(set(self.causes), set(names)))
            self.causes = [] if self.causes else names
        elif len(names) == 2:
            pairs.add((names[0], names[1]))
        else:
            raise InputError(f"Expected two names, a cause and its effect, but found {len(names)}.")

    def end_section(self) -> None:
        if self.causes:
            raise InputError("A group needs a line of causes and then a line of effects.")

    def forbidden_by_flags(self) -> Iterator[Pair]:
        for number, flags in self.flags.items():
            if "*" in flags:
                yield from permutations(self.tiers[number], 2)
            if "-" in flags:
                beyond = {name for later, tier in self.tiers.items() if later > number + 1 for name in tier}
                yield from product(self.tiers[number], beyond)

    def _add_tier(self, line: str) -> None:
        if not (tier := _TIER.fullmatch(line)):
            raise InputError(f"Expected a tier such as '1 Age Sex', or one of {', '.join(_SECTIONS)}.")
        if names := self.names.several(tier[3] or ""):
            number = int(tier[1])
            self.tiers.setdefault(number, {}).update(dict.fromkeys(names))
            self.flags[number] = self.flags.get(number, "") + tier[2]
        if len(self.tiers) > MAX_NAMES:
            raise InputError(f"The file has over {MAX_NAMES:,} tiers. Put each feature in one.")


def read_knowledge(
    path: Path, resolve: Callable[[str], str]
) -> tuple[frozenset[Pair], frozenset[Pair], Tiers]:
    """A knowledge file's required edges, forbidden edges and tiers."""
    stated, section = _Statements(_Names(resolve)), ""
    for number, line in _lines(path, "knowledge file"):
        with _naming(path, number):
            if (heading := line.lower().replace(" ", "").rstrip(":")) in _SECTIONS:
                stated.end_section()
                section = heading
            elif section:
                stated.add(section, line)
            elif _TIER.fullmatch(line) or heading.startswith(("addtemp", "forbid", "require")):
                raise InputError(f"Expected one of the headings {', '.join(_SECTIONS)} first.")
    if not section:
        raise InputError(
            f"{path} is not a knowledge file: it has none of the headings {', '.join(_SECTIONS)}."
        )
    with _naming(path, number):
        stated.end_section()
    tiers = tuple(tuple(tier) for _, tier in sorted(stated.tiers.items()))
    return frozenset(stated.required), frozenset(stated.forbidden).union(stated.forbidden_by_flags()), tiers


def read_graph(path: Path, resolve: Callable[[str], str]) -> CausalGraph:
    """A graph file. Its list of nodes and its edges' numbers are optional."""
    names, section = _Names(resolve), ""
    edges: dict[frozenset[str], Edge] = {}
    for number, line in _lines(path, "graph file"):
        if heading := _HEADING.fullmatch(line):
            section, line = heading[1].lower(), heading[2].strip()
        elif section and _APPENDIX.match(line):
            break
        with _naming(path, number):
            if section == "nodes":
                names.several(line)
            elif line and (section or re.search(_MARKS, line.strip("-"))):
                section = "edges"
                _add_edge(edges, _parse_edge(line, names))
    if not names.seen:
        raise InputError(f"{path} holds no graph. Write one edge per line, as in 'Priority --> Team size'.")
    return CausalGraph(_causes_first(list(names.seen), list(edges.values()), path), tuple(edges.values()))


def to_tetrad(graph: CausalGraph) -> str:
    names = {name: _tetrad_name(name, graph.nodes) for name in graph.nodes}
    edges = [
        f"{number}. {names[edge.source]} {edge.mark} {names[edge.target]}"
        for number, edge in enumerate(graph.edges, 1)
    ]
    return "\n".join(["Graph Nodes:", ";".join(names.values()), "", "Graph Edges:", *edges, ""])


def to_dot(graph: CausalGraph) -> str:
    """Graphviz text. Edges are labelled with their stability where that is below 100%."""
    lines = [f"  {_dot_name(name)};" for name in graph.nodes]
    for edge in graph.edges:
        ends = f"dir=both, arrowtail={_DOT_ENDS[edge.mark[0]]}, arrowhead={_DOT_ENDS[edge.mark[2]]}"
        label = f', label="{edge.stability:.0%}"' if edge.stability < 1 else ""
        lines.append(f"  {_dot_name(edge.source)} -> {_dot_name(edge.target)} [{ends}{label}];")
    return "\n".join(["digraph causes {", *lines, "}", ""])


def _lines(path: Path, what: str) -> Iterator[tuple[int, str]]:
    """The numbered lines, less blank ones and comments."""
    text = read_text(path, what)
    if len(text) > MAX_LENGTH:
        raise InputError(f"The {what} {path} is over {MAX_LENGTH:,} characters. Is it the right file?")
    for number, raw in enumerate(text.splitlines(), 1):
        if (line := raw.strip().strip(",; \t")) and not line.startswith(("//", "# ")):
            yield number, line


@contextmanager
def _naming(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {number}: {error}") from error


def _parse_edge(line: str, names: _Names) -> Edge:
    if not (parts := _EDGE.fullmatch(line)):
        marks = ", ".join(get_args(Mark))
        raise InputError(f"Expected an edge such as 'a --> b', with one of {marks} between spaces.")
    source, mark, target = names.one(parts[1]), parts[2], parts[3].strip()
    target = names.one(target if re.fullmatch(_QUOTED, target) else _REMARKS.sub("", target))
    if mark in _REVERSED:
        source, mark, target = target, _REVERSED[mark], source
    return Edge(source, target, cast(Mark, "-->" if mark == "->" else mark))


def _add_edge(edges: dict[frozenset[str], Edge], edge: Edge) -> None:
    if edge.source == edge.target:
        raise InputError(f"'{edge.source}' cannot cause itself. Remove the edge.")
    first = edges.setdefault(frozenset((edge.source, edge.target)), edge)
    if first != edge and not (first.mark == edge.mark and edge.mark in ("---", "o-o", "<->")):
        raise InputError(f"'{edge.source}' and '{edge.target}' already have a different edge. Keep one.")


def _causes_first(nodes: list[str], edges: list[Edge], path: Path) -> tuple[str, ...]:
    sorter = TopologicalSorter[str](dict.fromkeys(nodes, ()))
    for edge in edges:
        if edge.mark == "-->":
            sorter.add(edge.target, edge.source)
    try:
        return tuple(sorter.static_order())
    except CycleError as error:
        cycle = " --> ".join(f"'{name}'" for name in error.args[1])
        raise InputError(f"{path}: the edges {cycle} form a cycle. Remove or reverse one of them.") from error


def _tetrad_name(name: str, nodes: tuple[str, ...]) -> str:
    """Tetrad has no quotes. A space is a full stop, as in its own tables, where that can be read back.

    Otherwise whatever it would split at is percent-encoded.
    """
    dotted = name.replace(" ", ".")
    if "." not in name and dotted not in nodes and not _UNFIT_FOR_TETRAD.search(dotted):
        return dotted
    return _UNFIT_FOR_TETRAD.sub(lambda sign: "".join(f"%{byte:02X}" for byte in sign[0].encode()), name)


def _dot_name(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'

import ast
import re
from pathlib import Path

import pytest

import counterflow
from counterflow.cli import flags
from counterflow.errors import InputError
from counterflow.settings import Settings, parse_study
from counterflow_bridge import form
from counterflow_bridge.wording import label, without_flags

STUDY = """
target = "duration()"
k = 3
table = true
net = "nets/é.pnml"
where = ["Amount > 5", "Channel in a,b"]
features = ["a;b", "[c]", " d"]
required = [["a", "b"]]
roles = {"Größe \\"x\\"" = "fact"}
limits = {Price = {low = "2", direction = "down", cost = 2.5}}
groups = {Checks = ["Review"]}
"""


def test_every_setting_of_a_study_file_has_a_field_whose_text_reads_back():
    settings = parse_study(STUDY)
    fields = {field.name: field for field in form.fields(settings, {})}
    assert fields.keys() == Settings.model_fields.keys() - {"functions"}
    assert all(field.help for field in fields.values())
    assert Settings().replace(**form.entered({name: each.value for name, each in fields.items()})) == settings
    assert fields["where"].value == "Amount > 5; Channel in a,b"
    assert (fields["net"].file, fields["distance"].choices) == (True, ("range", "mad"))


def test_the_examples_are_valid_and_a_slip_shows_one():
    for field in form.fields(Settings(), {}):
        if example := re.search(r" As in ([\[{].*)", field.help):
            assert Settings().replace(**form.entered({field.name: example[1]})) != Settings()
    with pytest.raises(InputError, match=r"'Roles'\. Write it like \{Age"):
        form.entered({"roles": "Age=fact"})


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ("Give a goal, as in --goal '<= 500'.", "Give a goal, as in '<= 500'."),
        ("Give a --net that is smaller.", "Give the setting 'Net' that is smaller."),
        ("Resampled. --cluster names another id.", "Resampled. The setting 'Cluster' names another id."),
        ("Case '--where' is x--all or a --> b.", "Case '--where' is x--all or a --> b."),
    ],
)
def test_flags_become_settings(message, reworded):
    assert without_flags(message) == reworded


def test_every_flag_is_named_by_its_own_setting():
    for flag in (*flags.STUDY, *flags.CASES):
        if flag.setting in Settings.model_fields and (name := flag.spelling.split()[0]).startswith("--"):
            assert without_flags(f"Try {name}.") == f"Try the setting '{label(flag.setting)}'."


def test_no_message_of_the_engine_keeps_a_flag_or_a_command():
    """Of all the texts in its source, but for those that only a terminal or a saved file shows."""
    engine = Path(counterflow.__file__).parent
    elsewhere = {"cli", "report", "commands.py", "inspection.py"}
    files = [file for file in engine.rglob("*.py") if elsewhere.isdisjoint(file.relative_to(engine).parts)]
    texts = []
    for file in files:
        nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts += [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    naming = re.compile(r"(?<![\w-])--(?!width:)[a-z]|`counterflow ")  # --width is CSS
    messages = [text for text in texts if isinstance(text, str) and naming.search(text)]
    assert len(messages) > 20
    assert [text for text in map(without_flags, messages) if naming.search(text)] == []

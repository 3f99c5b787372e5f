import pytest

from counterflow.errors import InputError

NET = """<?xml version="1.0" encoding="{}"?><pnml><net id="n"><page id="g">
<place id="a"><initialMarking><text>1</text></initialMarking></place><place id="b"/><place id="c"/>
<transition id="s"><name><text>Start</text></name></transition>
<transition id="t"><name><text>Clôture+complete</text></name></transition>
<arc id="1" source="a" target="s"/><arc id="2" source="s" target="b"/>
<arc id="3" source="b" target="t"/><arc id="4" source="t" target="c"/></page>
<finalmarkings><marking><place idref="c"><text>1</text></place></marking></finalmarkings></net></pnml>"""


def test_a_label_garbled_by_its_encoding_is_refused(make_log, measured, tmp_path):
    log, net = make_log({1: [("Start", 0), ("Clôture", 1)]}), tmp_path / "net.pnml"
    net.write_text(NET.format("UTF-8"), encoding="utf-8")
    assert measured(log, "log_moves()", net=net) == [0]
    net.write_text(NET.format("ISO-8859-1"), encoding="utf-8")
    with pytest.raises(InputError, match=r"matches no activity, and looks like 'Clôture'.*UTF-8"):
        measured(log, "log_moves()", net=net)

"""Python, the command line, both transports, a ProM script and an XLog in Python give the same sentences."""

import os
import subprocess
import sys

import pytest

import counterflow
from counterflow_bridge import installer, jars, package
from counterflow_bridge.prom_home import Register, find_home

TARGET, GOAL, CASE = "Kosten@Prüfung", "<= 100", "№7"
STUDY = f"target = '{TARGET}'\ngoal = '{GOAL}'\ncases = ['{CASE}']"
XLOG_IN_PYTHON = """
import sys, jpype, counterflow
file, target, goal, case, *classpath = sys.argv[1:]
jpype.startJVM(classpath=classpath)
xlog = jpype.JClass("org.deckfour.xes.in.XesXmlParser")().parse(jpype.JClass("java.io.File")(file))[0]
study = counterflow.Study(xlog, target=target, goal=goal)
print(study.explain(case))
named = {"target": "duration()", "features": ["Größe", "Eilig", "Frist", "Akte", "Team", "Gemischt"]}
tables = [counterflow.Study(source, **named).table.to_frame() for source in (xlog, file)]
assert tables[0].equals(tables[1]), tables
"""


def trace(number):
    """With every XES type, gaps, an attribute of mixed types and a nested one that shadows a name."""
    size = number % 9 + 1
    gaps = (
        f'<boolean key="Eilig" value="{str(number % 2 == 0).lower()}"/>'
        f'<date key="Frist" value="2023-01-{number % 28 + 1:02}T12:00:00.250+02:00"/>'
        f'<id key="Akte" value="AAAAAAAA-0000-0000-0000-{number % 4:012}"/>'
        f'<string key="Team" value="{"東西南"[number % 3]}"><int key="Größe" value="99"/></string>'
    )
    mixed = '<int key="Gemischt" value="3"/>' if number % 4 == 0 else '<string key="Gemischt" value="viele"/>'
    return f"""<trace><string key="concept:name" value="№{number}"/><int key="Größe" value="{size}"/>
        {gaps if number % 7 else ""}{mixed}<list key="Liste"><int key="Größe" value="98"/></list>
        <container key="Kiste"/>
        <event><string key="concept:name" value="Eingang"/>
        <date key="time:timestamp" value="2024-01-01T08:00:00.000+01:00"/></event>
        <event><string key="concept:name" value="Plan"/><int key="Stunden" value="{number * 5 % 11}"/>
        <date key="time:timestamp" value="2024-01-01T09:00:00.000+01:00"/></event>
        <event><string key="concept:name" value="Prüfung"/>
        <float key="Kosten" value="{10 * size + 20 * (number * 5 % 11) + number % 5 / 2}"/>
        <date key="time:timestamp" value="2024-01-02T09:{number % 60:02}:00.000+01:00"/></event></trace>"""


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("a folder") / "log.xes"
    path.write_text(f"<log>{''.join(map(trace, range(120)))}</log>", encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def sentences(log):
    text = str(counterflow.Study(log, target=TARGET, goal=GOAL).explain(CASE))
    assert "ad Stunden been" in text
    return text


def output(*command, cwd=None):
    """What a command prints, without regard to where lines break."""
    options = f"{os.environ.get('JAVA_TOOL_OPTIONS', '')} -Dfile.encoding=UTF-8"
    env = os.environ | {
        "COUNTERFLOW_PYTHON": sys.executable,
        "JAVA_TOOL_OPTIONS": options,
        "LC_ALL": "C.UTF-8",
    }
    run = subprocess.run(command, capture_output=True, encoding="utf-8", env=env, cwd=cwd, timeout=120)
    assert run.returncode == 0, run.stderr
    return run.stdout.split()


def test_the_example_both_ways_and_the_command_line(log, sentences):
    jar = log.with_name("example.jar")
    jars.build_jar(jar, jars.sources(jars.BRIDGE, "java_bridge/src/example"))
    program, python = ["-cp", jar, "ExplainCase", log, TARGET, GOAL, CASE], [sys.executable, "-m"]
    assert output(jars.jdk_tool("java"), *program) == sentences.split()
    assert output(*python, "counterflow_bridge", "run", *program) == sentences.split()
    flags = ["--target", TARGET, "--goal", GOAL, "--case", CASE]
    assert output(*python, "counterflow", "explain", log, *flags) == sentences.split()


@pytest.fixture(scope="module")
def script(prom):
    """Gives what a script prints after "BEGIN ", in a ProM whose Java is in another zone than the logs."""
    installer.install(prom)
    java = [jars.jdk_tool("java"), "-XX:+IgnoreUnrecognizedVMOptions", *installer.JAVA_OPTIONS]
    cli = ["-cp", os.pathsep.join(map(str, find_home(prom).jars())), "org.processmining.contexts.cli.CLI"]

    def run(body, study, *files):
        (prom / "study.toml").write_text(study, encoding="utf-8")
        text = f"""try {{
            settings = org.processmining.contexts.cli.CLI.readFile("study.toml");
            log = open_xes_log_file(arguments.get(0));
            {body}
        }} catch (Throwable error) {{ error.printStackTrace(); System.exit(1); }}
        System.exit(0);"""
        words = output(*java, "-Duser.timezone=Asia/Tokyo", *cli, "-s", text, *files, cwd=prom)
        return words[words.index("BEGIN") + 1 :]

    return run


def test_a_prom_script_and_the_logs_that_it_hands_on(script, log, sentences):
    body = """result = counterflow_explain_study(log, settings);
        annotated = counterflow_annotated_log(result);
        missed = counterflow_missed_cases(result);
        imagined = counterflow_counterfactual_log(result);
        System.out.println("BEGIN " + annotated.size() + " " + missed.size() + " " + imagined.size());
        System.out.println(log.get(7).getAttributes().containsKey("counterflow:status"));
        System.out.println(annotated.get(7).getAttributes().get("counterflow:status"));
        System.out.println(imagined.get(7).get(2).getAttributes().get("Kosten").getValue() <= 100);
        System.out.println(result);"""
    study = counterflow.Study(log, target=TARGET, goal=GOAL)
    facts = ["120", str(len(study.missed())), "120", "false", study.explain(CASE).status, "true"]
    assert script(body, STUDY, log) == [*facts, *sentences.split()]


def test_a_net_from_prom_keeps_its_labels(prom, script, log):
    if not Register(find_home(prom)).jars("PetriNets"):
        pytest.skip("this ProM lacks the package PetriNets")
    body = """net = org.processmining.models.graphbased.directed.petrinet.impl.PetrinetFactory.newPetrinet("n");
        place = net.addPlace("p0");
        import org.processmining.models.connections.petrinets.behavioral.*;
        import org.processmining.models.semantics.petrinet.Marking;
        start = new Marking(Arrays.asList(new Object[] {place}));
        for (label : new String[] {"Eingang", "Plan", "Pr" + (char) 252 + "fung"}) {
            step = net.addTransition(label);
            net.addArc(place, step);
            place = net.addPlace(label);
            net.addArc(step, place);
        }
        end = new Marking(Arrays.asList(new Object[] {place}));
        __main_context.addConnection(new InitialMarkingConnection(net, start));
        __main_context.addConnection(new FinalMarkingConnection(net, end));
        result = counterflow_explain_study(log, net, settings);
        moves = result.study().with("target", "log_moves()").distribution();
        System.out.println("BEGIN " + moves.items.get(0).label);"""
    assert script(body, STUDY, log) == ["0"]


def test_an_xlog_in_python(prom, log, sentences):
    home = find_home(prom)
    classpath = [*package.compile_classpath(home), *Register(home).jars("JAXB")]
    assert (
        output(sys.executable, "-c", XLOG_IN_PYTHON, log, TARGET, GOAL, CASE, *classpath) == sentences.split()
    )

"""Other tools read the exported net, and it behaves in them as the story does."""

import subprocess
import xml.etree.ElementTree as ET

import snakes.nets
import snakes.pnml

COINS = """
room you { counter { coins 0 2 } }
start { chance 50% { you.coins = 1; } }
(you, beg) { you.coins++; }
(you, buy) { require you.coins == 2; +game.win; }
(you, quit) { require you.coins == 0; +game.lose; }
"""


def export(nfg, story, to):
    return subprocess.run([nfg, "compile", story, "--to", to], capture_output=True, check=True, text=True).stdout


def test_snakes_plays_the_token_game_to_the_storys_states(nfg, tmp_path):
    story = tmp_path / "coins.nfg"
    story.write_text(COINS)
    pnml = export(nfg, story, "pnml")
    names = {p.get("id"): p.findtext("{*}name/{*}text") for p in ET.fromstring(pnml).iterfind(".//{*}place")}
    net = snakes.pnml.loads(pnml)
    assert {place.name for place in net.place()} == set(names)

    graph = snakes.nets.StateGraph(net)
    graph.build()
    resting = []
    for _ in graph:
        marking = graph.net.get_marking()
        assert all(len(tokens) == 1 for tokens in marking.values())
        resting += [names[place] for place in marking if names[place] in ("idle", "win", "lose")]
    assert sorted(resting) == ["idle", "idle", "idle", "lose", "win"]


def test_snakes_loads_an_example(nfg, examples):
    pnml = export(nfg, examples / "cloak.nfg", "pnml")
    assert len(snakes.pnml.loads(pnml).transition()) == pnml.count("<transition ")


def test_graphviz_draws_the_net(nfg, examples):
    dot = export(nfg, examples / "kite.nfg", "dot")
    svg = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, check=True, text=True).stdout
    assert "ladder in barn" in svg and "fly kite" in svg


def test_graphviz_draws_a_scenario_and_awkward_words(nfg, examples, tmp_path):
    story = tmp_path / "signs.nfg"
    story.write_text(r'(you, say, "a\"b\\n&lt;") { +game.win; }')
    drawings = [export(nfg, story, "dot")]
    for form in ["graph", "dot"]:
        command = [nfg, "import", examples / "keys.scenario", "--to", form]
        drawings.append(subprocess.run(command, check=True, capture_output=True, text=True).stdout)
    words, graph, net = (
        subprocess.run(["dot", "-Tsvg"], input=dot, check=True, capture_output=True, text=True).stdout
        for dot in drawings
    )
    assert "say a&quot;b\\n&amp;lt;" in words
    assert graph.count(">stranded<") == 1
    assert "take_brass unused" in net

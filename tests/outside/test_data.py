"""The exported story fits its schemas, says the same in JSON and XML, and plays in another interpreter as in `nfg`."""

import functools
import json
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

import interpreter
import jsonschema
import pytest
from lxml import etree

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "schemas/story.schema.json").read_text())
XSD = etree.parse(ROOT / "schemas/story.xsd")
JSON_VALIDATOR, XML_VALIDATOR = jsonschema.Draft202012Validator(SCHEMA), etree.XMLSchema(XSD)
# The fields of each type of record.
RECORDS = {name: rule["properties"] for name, rule in SCHEMA["$defs"].items() if "additionalProperties" in rule}
STORIES = [path.stem for path in sorted((ROOT / "examples").glob("*.nfg"))] + ["fair"]

# Uses every type of record, every field and every kind.
FAIR = """
words { letters 5; verb { take, get, pocket } verb { shout, yell } noun { coconut, nut } noun { "straße", road } }
title "The Fair" by "the nfg project";
enum tunes { waltz, slow_march, polka }
ending rich wins;
ending thrown_out loses;

room you in green { counter { coins 0 9 = 3, debt -4 4 = 0 } timer { clock 0 30 } }
room tent { enter { "Canvas."; } exit { "Daylight."; } (you, take, coconut) { "It is glued down."; } }
room booth in tent;
object coconut "a coconut" in green;
object ticket in booth;
object organ { choice { tune tunes } state { loud, left, right } }
prizes = { coconut, ticket };
places = { green, tent, booth };

start strands "Luck may be out." { chance 50% { you.coins++; } "You have {you.coins} coins."; }
thread (you.clock == 7) { chance 30% { "Rain."; } else "Clouds."; }

(you, go, places $p) { require here != $p; move you to $p; }
(you, take, prizes $x) { require here contains $x else "No {$x} here."; move $x to you; }
(you, drop, prizes $x) { require you contains $x; move $x to here; }
(you, cross, "straße") { "You look both ways."; }
(you, play) { pick (tunes $t) { organ.tune = $t; } "It plays a {organ.tune}."; }
(you, bet) {
    "You put down a coin.";
    chance 60% { raise you.coins; } else { lower you.coins; lower you.debt; }
    require you.coins > 0 else "Not with {you.coins} left.";
    assert (you.debt > -2) "Nobody owes much.";
    assert (you.coins < 6);
}
(you, look) instant {
    "{you.clock} o'clock, {you.coins} coins, {you.debt} owed.";
    if (location(coconut) == location(ticket)) "The prizes are together.";
    "{cycle: Flags snap|Smoke drifts {if organ.loud: in the din}|} over {here}, with {you.coins + you.debt} clear.";
    "{if here == tent: {cycle: Sawdust.|}}";
    if (location(coconut) != here) "No coconut.";
    if (location(here) == tent) "Canvas overhead."; else if (ticket within here) "A ticket is near."; else "Grass.";
    if (!coconut within tent || count(prizes in you) - you.debt > you.coins - 1) "You feel lucky.";
}
(you, shout, *) { "\\"{*}\\", you shout."; }
(you, shout, *, twice) { "{*}, {*}."; }
(you, *, softly) (you, murmur, *) { "You {*}, softly."; }
room green { (you, shout, *) { "The wind takes {*} away."; } }
(you, shout, fire) strands "It was a bad idea." { require show is finale; +game.thrown_out; }
(you, retire) { require you.coins > 7 else "Not yet."; +game.rich; "Nobody sees you go."; }
(you, bang) { require show is juggling; +organ.loud; }
(you, clap) (you, cheer) { "People stare."; }
(you, crank) { require you.clock > 25; +organ.left; }

// Woken out of order and twice over, to show the queue.
(you, wave) { require !organ.loud; +crowd.b; +crowd.a; -crowd.b; +crowd.b; -crowd.a; -crowd.b; "You wave."; }
when (crowd.a) { "A child waves."; +crowd.c; -crowd.c; }
when (crowd.b) { "A dog barks."; }
when (crowd.c) { "Its mother frowns."; require here != booth else "There is no room to wave."; }
// These never settle.
when (organ.left) { -organ.left; +organ.right; }
when (organ.right) { -organ.right; +organ.left; }

graph crowd {
    state { a, b, c }
    node thin;
    node thick { enter { "A crowd gathers."; } }
}
graph show {
    node waiting { when (here == tent) { show becomes running; } }
    node running "The show" {
        storyboard "Lamps and sawdust." "art/ring.png";
        with crowd thick;
        global timeline { act 5 }
        enter { start show.act; show becomes juggling; }
        global (you, clap) { "You clap."; }
        global (you, *, loudly) { "Hush: no {*}."; }
        node juggling {
            counter { drops 0 3 }
            (you, cheer) { raise show.drops; "He drops ball {show.drops}."; }
            when (show.act is over) { show becomes finale; }
        }
        node finale { enter { "A drum rolls."; } (you, leave) { show becomes waiting; } }
    }
}

assert always (you.coins >= 0) "No debts in coin.";
assert whenever (here == tent) reachable (game.rich);
assert eventually (you.clock > 0);
assert never stuck;
assert repeatable (you, play);
assert winnable without (you, take, prizes $x);
assert unwinnable without (you, bet);
assert complexity >= 2;
assert impartiality <= 50% within 9 turns;
assert concurrence(you, ticket) >= 0 within 9 turns;
assert narratives >= 2 within 9 turns;

point arrival (here == tent);
point prize (you contains ticket) { place booth; subplot luck; thought money, fame; motive arrival; }
(director, beckon) hints arrival costs 1 { "Music."; }
(organ, wheeze) denies prize costs 2 { move ticket to offscreen; }
director { weigh motivation 2; weigh haste(3) 1 = prize.order; }
graph crowd { keep to (you.coins > 0); node thick { keep to (!organ.loud) "Not over the crowd."; } }
"""

AWKWARD = [
    "<b a=\"1\" c='2'>&amp; &#10; &</b> <!-- --> <?x?> <![CDATA[ ]]>",
    "_x0041_ _x005F_ _x005f_x0041_ __x0041__ _x0041 _x004_ _X0041_ _x",
    "_x0041\x01_\x02x0041_",
    "  two  spaces\ta tab\n\nlines\n",
    # A source cannot hold U+0000, and its line ends all become line feeds.
    "".join(chr(code) for code in [*range(1, 0x20), *range(0x7F, 0xA0)] if chr(code) != "\r"),
    "🦀 👩‍👩‍👧 e\u0301 \u2028\u2029 \ufffd\ufffe\uffff \U0010ffff",
    "\\n \\ {braces} \\u0041",
]


@functools.cache
def export(nfg, story, to):
    done = subprocess.run([nfg, "compile", story, "--to", to], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


@pytest.fixture(scope="module")
def fair(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "fair.nfg"
    path.write_bytes(FAIR.encode())
    return path


@pytest.fixture(params=STORIES)
def story(request, examples, fair):
    return fair if request.param == "fair" else examples / f"{request.param}.nfg"


def records(data):
    if isinstance(data, dict):
        yield data
        data = list(data.values())
    if isinstance(data, list):
        for item in data:
            yield from records(item)


def resolved(rule):
    return SCHEMA["$defs"][rule["$ref"].rpartition("/")[2]] if "$ref" in rule else rule


def unescaped(text):
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), text)


def from_xml(element):
    """The record that an element stands for. Only the type of each field comes from the schema."""
    if element.tag == "item":
        return unescaped(element.get("value"))
    record, fields = {"type": element.tag}, RECORDS[element.tag]
    for name, text in element.attrib.items():
        rule = resolved(fields[name])
        if rule.get("type") == "array":
            numbers, in_pairs = [int(number) for number in text.split()], rule is SCHEMA["$defs"]["ranges"]
            record[name] = [numbers[at : at + 2] for at in range(0, len(numbers), 2)] if in_pairs else numbers
        else:
            is_literal = rule.get("type") in ("integer", "boolean") or name == "version"
            record[name] = json.loads(text) if is_literal else unescaped(text)
    for child in element:
        items = [from_xml(item) for item in child]
        if resolved(fields[child.tag])["type"] == "array":
            record[child.tag] = items
        else:
            [record[child.tag]] = items
    return record


def test_both_forms_are_valid_and_say_the_same(nfg, story):
    data, xml = json.loads(export(nfg, story, "json")), etree.fromstring(export(nfg, story, "xml"))
    JSON_VALIDATOR.validate(data)
    XML_VALIDATOR.assertValid(xml)
    assert from_xml(xml) == data


def test_the_schemas_hold_nothing_that_is_never_written(nfg, fair):
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    written = list(records(json.loads(export(nfg, fair, "json"))))
    assert {(r["type"], name) for r in written for name in r} == {(t, name) for t in RECORDS for name in RECORDS[t]}
    kinds = {(t, kind) for t, fields in RECORDS.items() if "kind" in fields for kind in fields["kind"]["enum"]}
    assert {(r["type"], r["kind"]) for r in written if "kind" in r} == kinds
    tags = {element.tag for element in etree.fromstring(export(nfg, fair, "xml")).iter()}
    assert tags == {element.get("name") for element in XSD.iter("{*}element")}


@pytest.mark.parametrize("kind", RECORDS)
def test_a_record_with_a_field_too_many_too_few_or_of_the_wrong_type_is_invalid(nfg, fair, kind):
    alone = jsonschema.Draft202012Validator({**SCHEMA, "$ref": f"#/$defs/{kind}"})
    written = [r for r in records(json.loads(export(nfg, fair, "json"))) if r["type"] == kind]
    always = set.intersection(*map(set, written)) - {"letters", "start_strands", "direction", "title", "author", "parser"}
    for record in {frozenset(r): r for r in written}.values():
        # Without the records in its lists, which have their own turn.
        record = {name: [] if isinstance(value, list) else value for name, value in record.items()}
        assert alone.is_valid(record)
        assert not alone.is_valid({**record, "colour": "red"})
        for name, value in record.items():
            for wrong in (None, [None], 0.5, 7 if isinstance(value, str) else "7"):
                assert not alone.is_valid({**record, name: wrong}), name
        for name in always:
            assert not alone.is_valid({other: record[other] for other in record if other != name}), name

    xml = etree.fromstring(export(nfg, fair, "xml"))
    # Records and fields take turns down the tree, and may share a name.
    element = next(e for e in xml.iter(kind) if len(list(e.iterancestors())) % 2 == 0)
    for name, text in dict(element.attrib, colour=None).items():
        if text is None or resolved(RECORDS[kind][name]).get("type") != "string":
            element.set(name, "red")
            assert not XML_VALIDATOR.validate(xml), name
        del element.attrib[name]
        assert name not in always or not XML_VALIDATOR.validate(xml), name
        if text is not None:
            element.set(name, text)
    for place, child in enumerate(list(element)):
        element.remove(child)
        assert child.tag not in always or not XML_VALIDATOR.validate(xml), child.tag
        element.insert(place, child)
    assert XML_VALIDATOR.validate(xml)
    etree.SubElement(element, "colour")
    assert not XML_VALIDATOR.validate(xml)


@pytest.mark.parametrize(
    ("to", "old", "new"),
    [
        ("json", '"version":2', '"version":3'),
        ("json", '"type":"say"', '"type":"sing"'),
        ("json", '"type":"settle"', '"type":"typed"'),
        ("json", '"type":"truth"', '"type":"truth","colour":"red"'),
        ("json", '"kind":"timer"', '"kind":"clock"'),
        ("json", '"ranges":[[', '"ranges":[[0,'),
        ("json", '"script":', '"script":-1'),
        ("xml", 'version="2"', 'version="3"'),
        ("xml", "<settle/>", "<typed/>"),
        ("xml", "<exists>", "<exists><all><parts/></all>"),
        ("xml", 'ranges="', 'ranges="0 '),
        ("xml", 'script="', 'script="-1'),
        ("xml", 'holds="true"', 'holds="1"'),
    ],
)
def test_a_damaged_export_is_invalid(nfg, fair, to, old, new):
    damaged = export(nfg, fair, to).replace(old.encode(), new.encode(), 1)
    if to == "json":
        assert not JSON_VALIDATOR.is_valid(json.loads(damaged))
    else:
        assert not XML_VALIDATOR.validate(etree.fromstring(damaged))


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_awkward_text_comes_back_as_it_was_written(nfg, tmp_path, text):
    quoted = '"' + text.translate(str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "{": "{{", "}": "}}"})) + '"'
    story = tmp_path / "awkward.nfg"
    source = """
        object sign TEXT;
        graph plot { node only TEXT { storyboard TEXT "a <&'> _x0041_ 🦀.png"; } }
        (you, read) strands TEXT { TEXT; require plot is not only else TEXT; }
    """
    story.write_bytes(source.replace("TEXT", quoted).encode())
    data, xml = json.loads(export(nfg, story, "json")), etree.fromstring(export(nfg, story, "xml"))
    JSON_VALIDATOR.validate(data)
    XML_VALIDATOR.assertValid(xml)
    assert from_xml(xml) == data

    [node], [action] = data["graphs"][0]["nodes"], data["actions"]
    said = [r["value"] for r in records(action) if r["type"] == "plain"]
    assert [data["things"][-1]["display"], node["display"], node["description"], action["strands"], *said] == [text] * 6
    assert node["media"] == ["a <&'> _x0041_ 🦀.png"]


def a_command(game, rng):
    """Most often one that exists, and put in any of the ways that should mean the same."""
    actions = [action for number, action in enumerate(game.actions) if game.exists(number)]
    spelling = rng.choice(rng.choice(actions if actions and rng.random() < 0.9 else game.actions)["spellings"])
    filler = ["Fire", "twice", "softly", "loudly", "shout", "Éclair", "look"]
    words = spelling.replace("*", " ".join(rng.choices(filler, k=rng.randint(0, 3)))).split() or ["xyzzy"]
    for place, stem in enumerate(game.key(" ".join(words))):
        synonyms = [word for word, means in (game.nouns if place else game.verbs).items() if means == stem]
        if rng.random() < 0.3:
            words[place] = rng.choice([*synonyms, words[place].upper()])
        elif rng.random() < 0.05:
            words[place] += "ish"
    return rng.choice([" ", " ", "  ", "_"]).join(words)


def play(data, seed, opening=()):
    """A transcript of a random play that begins with some commands; what `nfg play` should print; and the responses."""
    rng, letters = random.Random(seed), []

    def luck(times, out_of):
        letters.append("y" if rng.randrange(out_of) < times else "n")
        return letters[-1] == "y"

    def with_luck(command):
        line = f"{command} @ {''.join(letters)}" if letters else command
        letters.clear()
        return line

    def shown(reply):
        text = ["[Fault]"] if reply.response == "fault" else reply.text
        return text + ["[Assert]"] * reply.broken_asserts

    game, opening, responses = interpreter.Game(data, luck), list(opening), Counter()
    transcript, printed = [with_luck("")], shown(game.opening)
    # A replay goes no further than a fault.
    while game.outcome == interpreter.PLAYING and not responses["fault"] and (opening or responses.total() < 300):
        command = opening.pop(0) if opening else a_command(game, rng)
        reply = game.play(command)
        line = with_luck(command)
        transcript.append(f"! {line}" if reply.response in ("refused", "unknown") else line)
        printed += [f"> {line}", *shown(reply)]
        responses[reply.response] += 1
    if game.outcome != interpreter.PLAYING:
        verdict = "won, in" if game.outcome == interpreter.WON else "lost, after"
        turns = f"{responses['accepted']} turn{'s' * (responses['accepted'] != 1)}"
        name = f" Ending: {game.ending.replace('_', ' ')}." if game.ending else ""
        printed.append(f"\n*** You have {verdict} {turns}.{name} ***")
        responses["ended"] += 1
    return "\n".join(transcript), "".join(f"{text}\n" for text in printed), responses


def test_the_interpreter_prints_what_nfg_prints(nfg, story, fair):
    data, met = json.loads(export(nfg, story, "json")), Counter()
    # Random play seldom gets far, so some plays set out along a win.
    win = subprocess.run([nfg, "solve", story], capture_output=True, check=True, encoding="utf-8").stdout
    win = [command for line in win.splitlines() if (command := re.split("[@#]", line)[0].strip())]
    for seed in range(60 if story == fair else 12):
        transcript, expected, responses = play(data, seed, win[: len(win) * (seed % 6) // 5])
        done = subprocess.run([nfg, "play", story], input=transcript.encode(), capture_output=True, check=False)
        # The export has no line numbers, and words a fault without the state.
        printed = re.sub(r"(?m)^\[Fault on line .*\]$", "[Fault]", done.stdout.decode())
        printed = re.sub(r"(?m)^\[The assert on line .*\]$", "[Assert]", printed)
        assert printed.split("\n> ") == expected.split("\n> "), f"seed {seed}"
        assert done.returncode == responses["fault"], done.stderr
        met += responses
    assert set(met) >= {"accepted", "unknown", "ended"} | ({"refused", "fault"} if story == fair else set())


def test_an_export_of_the_first_release_is_valid_and_plays():
    data = json.loads((ROOT / "tests/released/hatch.story.json").read_text())
    JSON_VALIDATOR.validate(data)
    XML_VALIDATOR.assertValid(etree.parse(ROOT / "tests/released/hatch.story.xml"))
    game = interpreter.Game(data, lambda times, out_of: True)
    assert [game.play(command).response for command in ["take lamp", "kick hatch"]] == ["accepted"] * 2
    assert game.outcome == interpreter.WON

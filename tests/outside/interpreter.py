"""Plays the JSON that `nfg compile --to json` writes. It follows docs/story-data.md, and needs no other package."""

import re
import unicodedata
from collections import Counter, deque
from dataclasses import dataclass, field

OFFSCREEN, YOU = 0, 1
PLAYING, WON, LOST = 0, 1, 2


@dataclass
class Reply:
    response: str = "accepted"  # or "refused", "fault" or "unknown"
    text: list[str] = field(default_factory=list)
    broken_asserts: int = 0


class Undone(Exception):
    """Carries the reply of a turn that is refused or faults."""


def among(value, ranges):
    return any(low <= value <= high for low, high in ranges)


def words_of(command):
    # Python takes U+001C to U+001F for white space, and Unicode does not.
    return re.findall(r"(?:[^\s_]|[\x1c-\x1f])+", command)


class Game:
    """One play. `luck(times, out_of)` decides each chance: true for its first branch."""

    def __init__(self, story, luck):
        if story["format"] != "nfg-story" or story["version"] not in (1, 2):
            raise ValueError("this is not version 1 or 2 of nfg-story")
        self.story, self.luck, self.actions = story, luck, story["actions"]
        self.verbs, self.nouns = ({s["word"]: s["means"] for s in story[table]} for table in ("verbs", "nouns"))
        self.commands = {tuple(command["key"].split(" ")): command["actions"] for command in story["commands"]}
        self.patterns = [key for key in self.commands if "*" in key]
        self.state = [variable["initial"] for variable in story["variables"]]
        self.showings = Counter()
        self.opening = self.turn(story["start"], "")

    @property
    def outcome(self):
        return self.state[self.story["outcome"]]

    @property
    def ending(self):
        return next((ending["name"] for ending in self.story["endings"] if self.state[ending["variable"]]), None)

    def play(self, command):
        if self.outcome != PLAYING:
            return Reply("unknown", ["The story has ended."])
        found = self.read(command)
        if found is None:
            if self.key(command) in self.commands:
                return Reply("unknown", ["You can't do that here."])
            return Reply("unknown", ["The story does not know that command."])
        action, typed = self.actions[found[0]], found[1]
        return self.turn(action["body"] + (self.story["after_turn"] if action["takes_time"] else []), typed)

    # From a command to an action

    def key(self, command):
        letters = self.story.get("letters")
        stems = [unicodedata.normalize("NFC", word.casefold())[:letters] for word in words_of(command)]
        return tuple((self.nouns if place else self.verbs).get(stem, stem) for place, stem in enumerate(stems))

    def exists(self, action):
        return among(self.state[YOU], self.actions[action]["rooms"]) and self.holds(self.actions[action]["exists"])

    def meaning(self, key):
        meant, candidates = None, self.commands.get(key, [])
        while (action := next(filter(self.exists, candidates), None)) is not None:
            meant, candidates = action, self.actions[action]["replacers"]
        return meant

    def read(self, command):
        """The action that a command means now and the words that its `*` stands for, or None."""
        key = self.key(command)
        if (action := self.meaning(key)) is not None:
            return action, ""
        fitting = []
        for pattern in self.patterns:
            first, length = pattern.index("*"), len(key) - len(pattern) + 1
            fits = length > 0 and (*key[:first], "*", *key[first + length :]) == pattern
            if fits and (action := self.meaning(pattern)) is not None:
                rank = length, "node" not in self.actions[action], "room" not in self.actions[action], action
                fitting.append((rank, (action, " ".join(words_of(command)[first : first + length]))))
        return min(fitting, key=lambda fit: fit[0])[1] if fitting else None

    # Running

    def turn(self, block, typed):
        before = self.state.copy()
        self.reply, self.queue, self.typed = Reply(), deque(), typed
        try:
            self.run(block)
        except Undone as undone:
            self.state, self.reply = before, undone.args[0]
        return self.reply

    def run(self, block):
        for s in block:
            match s["type"]:
                case "say":
                    line = self.fill_in(s["text"])
                    if line or not any(part["type"] in ("cases", "cycle") for part in s["text"]):
                        self.reply.text.append(line)
                case "set":
                    self.state[s["variable"]] = self.value(s["value"])
                case "require":
                    if not self.holds(s["condition"]):
                        reason = self.fill_in(s["text"]) if "text" in s else "You can't do that."
                        raise Undone(Reply("refused", [reason]))
                case "ensure":
                    if not self.holds(s["condition"]):
                        raise Undone(Reply("fault", [s["fault"]]))
                case "assert":
                    self.reply.broken_asserts += not self.holds(s["condition"])
                case "if":
                    self.run(next((arm["body"] for arm in s["arms"] if self.holds(arm["condition"])), s["otherwise"]))
                case "chance":
                    self.run(s["then"] if self.luck(s["times"], s["out_of"]) else s["otherwise"])
                case "call":
                    self.run(self.story["routines"][s["routine"]]["body"])
                case "wake":
                    if s["script"] not in self.queue:
                        self.queue.append(s["script"])
                case "settle":
                    while self.queue:
                        script = self.story["scripts"][self.queue.popleft()]
                        self.run(self.story["routines"][script["routine"]]["body"])
                case other:
                    raise ValueError(f"unknown statement `{other}`")

    def holds(self, c):
        match c["type"]:
            case "is":
                return among(self.state[c["variable"]], c["ranges"])
            case "among":
                return among(self.value(c["value"]), c["ranges"])
            case "same":
                return (self.value(c["left"]) == self.value(c["right"])) == c["holds"]
            case "within":
                room, outer = self.state[self.value(c["left"])], self.value(c["right"])
                while room not in (outer, OFFSCREEN):
                    room = self.state[room]
                return (room == outer) == c["holds"]
            case "all":
                return all(map(self.holds, c["parts"]))
            case "any":
                return any(map(self.holds, c["parts"]))
        raise ValueError(f"unknown condition `{c['type']}`")

    def value(self, e):
        match e["type"]:
            case "constant":
                return e["value"]
            case "read":
                return self.state[e["variable"]]
            case "location":
                return self.state[self.value(e["thing"])]
            case "truth":
                return int(self.holds(e["condition"]))
            case "sum":
                return e["constant"] + sum(map(self.value, e["plus"])) - sum(map(self.value, e["minus"]))
        raise ValueError(f"unknown expression `{e['type']}`")

    def fill_in(self, text):
        return "".join(map(self.show, text))

    def show(self, part):
        match part["type"]:
            case "plain":
                return part["value"]
            case "number":
                return str(self.state[part["variable"]])
            case "label":
                return part["labels"][self.state[part["variable"]]]
            case "typed":
                return self.typed
            case "amount":
                return str(self.value(part["value"]))
            case "cases":
                return self.fill_in(next((case["text"] for case in part["cases"] if self.holds(case["condition"])), []))
            case "cycle":
                self.showings[part["cycle"]] += 1
                variants = part["variants"]
                return self.fill_in(variants[(self.showings[part["cycle"]] - 1) % len(variants)]["text"])
        raise ValueError(f"unknown part of a text `{part['type']}`")

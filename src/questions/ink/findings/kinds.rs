//! The kinds of finding for ink, each with its page of the manual.

use crate::base::diagnostic::Severity::{self, Error, Warning};
use crate::questions::check::Kind;

const fn kind(code: &'static str, severity: Severity, explanation: &'static str) -> Kind {
    Kind { code, severity, explanation }
}

/// Every kind of finding in an ink story: the errors, and then the warnings.
pub static INK_KINDS: [&Kind; 15] = [
    &FAULT,
    &DEAD_END,
    &ENDLESS_LOOP,
    &ASSERTION,
    &DIVISION_BY_ZERO,
    &LOOSE_END,
    &UNSET_TEMPORARY,
    &UNREACHABLE_KNOT,
    &UNREACHABLE_CHOICE,
    &UNREACHABLE_TEXT,
    &UNREACHABLE_ENDING,
    &UNREACHABLE_ALTERNATIVE,
    &CONSTANT_CONDITION,
    &VARIABLE_NEVER_READ,
    &STALE_WAIVER,
];

pub const FAULT: Kind = kind(
    "fault",
    Error,
    r"A reader can come to an error that stops the story.

Mostly the story has run out of content: every choice is used up, or a knot has no divert at its end. Make a choice
sticky, add a fallback, or divert. It is also a fault to return from a tunnel that was never entered, to divert to a variable
that holds no target, and to use a value of the wrong kind.

```ink
-> hall
== hall
* (knock) [Knock] -> hall
* {not knock} [Go in] -> END
```
",
);

pub const DEAD_END: Kind = kind(
    "dead-end",
    Error,
    r"After this choice the story goes on offering choices, but no ending can be reached any more.

No luck helps either. If some endings are marked `// nfg: good`, only those count. A story in which no ending can be reached
at all is taken to have none on purpose. If the reader is meant to be trapped, write `// nfg: allow dead-end` on the choice.

```ink
VAR key = true
- (cell)
* [Swallow the key]
  ~ key = false
+ [Wait]
+ {key} [Unlock the door] -> END
- -> cell
```
",
);

pub const ENDLESS_LOOP: Kind = kind(
    "endless-loop",
    Error,
    r"A reader can come to a loop that never offers a choice and never ends.

The game then hangs. A loop that luck can leave is not reported.

```ink
- (drip)
Drip.
* [Listen] -> drip
+ -> drip
```
",
);

pub const ASSERTION: Kind = kind(
    "assertion",
    Error,
    r"A reader can reach a `// nfg: assert` whose condition is false.

```ink
VAR coins = 1
- (stall)
+ [Buy]
  ~ coins--
  // nfg: assert coins >= 0
  -> stall
+ [Leave] -> END
```
",
);

pub const DIVISION_BY_ZERO: Kind = kind(
    "division-by-zero",
    Error,
    r"A whole number can be divided by zero.

That stops the story in Unity and inklecate. inkjs goes on with an infinite number, and so does `nfg`.

```ink
VAR guests = 1
* [Send the guest away]
  ~ guests--
* [Sit down]
- Each gets {12 / guests}.
```
",
);

pub const LOOSE_END: Kind = kind(
    "loose-end",
    Warning,
    r"The story runs out of content, but ink takes that for an ending.

It does so above the first knot, and within a line of a `-> DONE`. Anywhere else it is an error. Add a divert, a fallback or `-> END`.

```ink
-> porch
== porch
+ -> night
== night
<- owls
-> DONE
== owls
+ -> dawn
== dawn
Light.
```
",
);

pub const UNSET_TEMPORARY: Kind = kind(
    "unset-temporary",
    Warning,
    r"A temporary variable can be read before its `~ temp` line has run.

ink then warns, and uses 0.

```ink
* [Haggle]
  ~ temp discount = 2
* [Pay]
- That will be {10 - discount}.
```
",
);

pub const UNREACHABLE_KNOT: Kind = kind(
    "unreachable-knot",
    Warning,
    r"No play reaches this knot or stitch.

If the game jumps to it, write `// nfg: entry` on its header, and it will be checked too.

```ink
A long day, and then a long night.
-> END
== dream
You fly. -> END
```
",
);

pub const UNREACHABLE_CHOICE: Kind = kind(
    "unreachable-choice",
    Warning,
    r"This choice is never offered, since its condition never holds here.

```ink
- (gate)
* [Go in]
* {gate > 1} [Turn back]
- -> END
```
",
);

pub const UNREACHABLE_TEXT: Kind = kind(
    "unreachable-text",
    Warning,
    r"No play shows this text.

Either nothing leads to it, or a condition keeps it from ever being shown. Lines that follow one another are one finding.

```ink
You leave. -> END
She waves.
```
",
);

pub const UNREACHABLE_ENDING: Kind = kind(
    "unreachable-ending",
    Warning,
    r"No play reaches this ending.

```ink
- (dice)
{RANDOM(1, 6) > 6: -> END}
+ [Roll again] -> dice
```
",
);

pub const UNREACHABLE_ALTERNATIVE: Kind = kind(
    "unreachable-alternative",
    Warning,
    r"No play comes by here often enough to show this alternative of a sequence.

```ink
You knock {once|again}.
```
",
);

pub const CONSTANT_CONDITION: Kind = kind(
    "constant-condition",
    Warning,
    r"This condition comes out the same way in every play.

Conditions that hold only constants are left alone, and so are those in functions with parameters, which mostly provide for
more than one story needs. If the game sets a variable, say so with `// nfg: values`.

```ink
VAR trust = 0
* [Smile]
  ~ trust++
* [Frown]
- She {trust > 1: hugs you|nods}.
```
",
);

pub const VARIABLE_NEVER_READ: Kind = kind(
    "variable-never-read",
    Warning,
    r"Nothing in the story reads this variable.

In a story that a game drives, the game may read it, so this is then only a note.

```ink
VAR gold = 0
~ gold += 5
You find some gold.
```
",
);

pub const STALE_WAIVER: Kind = kind(
    "stale-waiver",
    Warning,
    r"This `// nfg: allow` has nothing to allow.

```ink
You leave. // nfg: allow unreachable-text
```
",
);

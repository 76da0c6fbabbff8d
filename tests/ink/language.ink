# a tag of the whole story
INCLUDE parts\more.ink
LIST colours = red, (green), blue = 5, (violet = 7)
LIST sizes = small, large
VAR mix = (red, large)
VAR ratio = 1.5
VAR route = -> cellar
VAR greet = -> hello
CONST NAME = "Ada"

Sums: {7 / 2}, {-7 / 2}, {7 mod 3}, {2 + 3 * 4 - 1}, {10 - 2 + 3}, {12 * 3 / 2}, {ratio * 3}, {POW(2, 5)}, {INT(2.7)}, {FLOOR(ratio)}.
Truths: {3 > 2}, {not 1}, {true + 1}, {"a" == "a"}, {NAME ? "d"}, {NAME + 1}, {1 == 1 && 2 < 1 or true}.
Lists: {colours}; {LIST_ALL(colours)}; {LIST_INVERT(colours)}; {mix}; {LIST_VALUE(LIST_MAX(colours))}; {colours(5)}; {red + 1}.
More: {mix ^ LIST_ALL(sizes)}; {LIST_RANGE(LIST_ALL(colours), 2, 5)}; {mix ? (red, large)}; {red < blue}; {LIST_COUNT(colours())}.
Escapes: \{ \| \# \[ and a dash - in /* a comment */ text. // and another
Glue <>
    joins <> 
    lines{greet(NAME)}.
-> hall

=== hall ===
- (top) The hall, visit {hall}.{top}, turn {TURNS()}. # room # {top > 1: again}
<- weather
* (first) "Hello[."]," you say. # spoken
    * * [Wait] Nothing.
    * * Leave -> top
    - - (inner) Inner {inner}.
* {first} {top < 4} [{~Sit|Stand} #posture] -> rest(2) -> 
+ (again) Again{again: and again} []
+ {CHOICE_COUNT() < 3} [Through the variable] -> route
+
    -> END
- {&Tick|Tock}{!, once}{, first|, later}. {TURNS_SINCE(-> first)} {READ_COUNT(-> top)}
{ top:
- 1: One.
- 2: 
    Two.
    -> rest(1) -> rest(0) ->
- else: {count_down(top mod 4)}
}
{top > 6: -> cellar.stairs}
-> top

= rest(hours)
{hours == 0: ->-> top}
~ temp left = hours
~ halve(left)
You rest {hours} hours, and {left} is half.
->->

=== weather ===
{shuffle once:
- It rains.
- It snows.
}
* [Look out] Grey. -> hall.top

=== cellar ===
= door
The cellar, {cellar} and {door}.
* [Up] -> hall
* ->
- (stairs)
- (landing) Stairs {stairs}, landing {landing}.
+ {landing < 3} [Pace] -> landing
+ [Stop] -> DONE

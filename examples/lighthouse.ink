// The Relief Keeper. It has one bug, which `nfg check` finds and random play seldom does.

LIST kit = (matches), oilcan, wrench, flask
VAR oil = 0
VAR tide = 0
VAR hours = 0

The supply boat leaves you on the rock at dusk, with a box of matches and a note: <>
"Light her by ten. The mail packet is due. Sorry about the mess."
-> yard

=== yard ===
{yard == 1: The tower stands over you, dark.|You are in the yard. {tide > 3: The causeway is under water.}}
~ tide = MIN(tide + 1, 5)
+ [Go into the cottage] -> cottage
+ {tide <= 3} [Cross the causeway to the boathouse] -> boathouse
+ [Climb the tower] -> tower
* {tide == 5} [Give up, and fire the distress rocket]
    The packet sees it and stands out to sea. Nobody drowns, and nobody thanks you.
    -> END

=== cottage ===
{A kettle, a cot, and a dresser that has been searched in a hurry.|The cottage is as you left it.}
- (rummage)
* [Look under the cot]
    A wrench, wrapped in a sock.
    ~ kit += wrench
* (log) [Read the log]
    "Clockwork sticks. Give the governor a knock. Oil in the boathouse, if the tide lets you."
* (dresser) {log} [Open the dresser]
    Behind the plates is a flask of lamp oil, marked FOR EMERGENCIES.
    ~ kit += flask
+ [Go out] -> yard
- -> rummage

=== boathouse ===
{boathouse == 1:
    There is one full can among the empties.
    ~ kit += oilcan
- else:
    Only empties are left.
}
-> yard

=== tower ===
{Ninety-one steps bring you to the lamp room.|You climb the steps {&again|once more|, counting}.}
- (lamp)
<- fill
* (governor) {cottage.log && kit ? wrench} [Knock the governor]
    The clockwork coughs, and the lens begins to turn.
+ {oil > 0 && kit ? matches} [Light the lamp] -> light
+ [Go down] -> yard
- -> lamp

= fill
* {kit ? oilcan} [Fill the lamp from the can]
    ~ kit -= oilcan
    ~ oil += 3
    -> lamp
* {kit ? flask} [Empty the flask into the lamp]
    ~ kit -= flask
    ~ oil += 2
    -> lamp

= light
The wick takes.
{not governor: The beam points out to sea and stays there, like a finger. -> watch}
The beam swings round. -> watch

=== watch ===
{You settle down to watch for the packet.|{~Rain rattles the glass.|A gull lands on the rail.|The wind drops.}}
~ hours++
~ oil--
{hours == 3: -> packet}
{oil == 0: -> guttering}
+ [Keep watch] -> watch

= guttering
The flame shrinks to a bead.
* {kit ? oilcan} [Top up the lamp]
    ~ oil += 3
    -> watch
* {not tower.governor} [Wave your jacket from the gallery] -> packet
* {tide < 5} [Wade out to the boathouse] -> packet

=== packet ===
At ten past ten, three lights come round the point, and pass well clear of the rock.
-> END

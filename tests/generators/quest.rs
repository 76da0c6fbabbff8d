//! Small directed stories: a corridor with a deed to do in some of its rooms. Undirected, none has a dead end.

use fastrand::Rng;

#[derive(Clone, Copy)]
pub struct Quest {
    pub seed: u64,
    /// Whether the corridor has a door that shuts for good, past which the director may be unable to help.
    pub is_treacherous: bool,
}

impl Quest {
    pub fn story(self) -> String {
        let mut rng = Rng::with_seed(self.seed);
        let (rooms, deeds) = (rng.usize(2..5), rng.usize(2..4));
        let mut out = format!("room you in r{};\n", rng.usize(..rooms));
        for room in 0..rooms {
            out += &format!("room r{room};\n");
            out += &(room.checked_sub(1))
                .map_or(String::new(), |last| format!("use two_way(r{last}, on, r{room}, back);\n"));
        }
        let mut needed = vec!["true".to_string()];
        for deed in 0..deeds {
            let (room, other) = (rng.usize(..rooms), (deed + rng.usize(1..deeds)) % deeds);
            let can_wait = self.is_treacherous && rng.bool();
            let after = if other < deed && !can_wait && rng.bool() { format!("d{other}.done") } else { "true".into() };
            let action = format!("(you, do, d{deed}) {{ require !d{deed}.barred && {after}; +?d{deed}.done; }}");
            out += &format!("object d{deed} {{ state {{ done, barred }} }}\nextend r{room} {{ {action} }}\n");
            if can_wait {
                out += &format!("extend beyond {{ {action} }}\n");
                needed.push(format!("(d{deed}.done || here != beyond)"));
            } else if rng.u32(..4) > 0 {
                needed.push(format!("d{deed}.done"));
            }
            let notes = [
                format!("motive p{other};"),
                format!("thought t{}, t{};", rng.u32(..3), rng.u32(..3)),
                format!("subplot s{};", rng.u32(..2)),
                format!("place {};", ["r0", "zone"][rng.usize(..2)]),
            ];
            out += &format!(
                "point p{deed} (d{deed}.done) {{ {} }}\n",
                String::from_iter(notes.into_iter().filter(|_| rng.u32(..4) > 0))
            );
            out += &self.interventions(deed, &mut rng);
        }
        let (at_the_end, at_the_door): (Vec<String>, Vec<String>) =
            needed.into_iter().partition(|need| need.starts_with('('));
        let [at_the_end, at_the_door] = [at_the_end, at_the_door]
            .map(|needs| format!("{} true", String::from_iter(needs.iter().map(|need| format!("{need} && ")))));
        out += &match self.is_treacherous {
            true => format!(
                "extend r0 {{ (you, jump) {{ require {at_the_door}; move you to beyond; }} }}
                 room beyond {{ (you, leave) {{ require {at_the_end}; +game.win; }} }}\n"
            ),
            false => format!("extend r0 {{ (you, leave) {{ require {at_the_door}; +game.win; }} }}\n"),
        };
        let features =
            ["motivation", "thought_flow", "location_flow", "plot_mixing", "plot_homing", "story_density(2)"];
        let weights = String::from_iter(features.map(|feature| format!("weigh {feature} {}; ", rng.u32(1..5))));
        out + &format!(
            "director {{ {weights} weigh manipulation(20) 1; weigh order 2 = p1.order < p0.order; weigh hidden(2) 1 = count(deeds in offscreen) - 1; window 0; }}\n"
        ) + "deeds = { d0, d1 };\n"
    }

    fn interventions(self, deed: usize, rng: &mut Rng) -> String {
        let (cost, reach) = (rng.u32(..3), if self.is_treacherous { "require here != beyond;" } else { "" });
        let deny = format!("(director, bar, d{deed}) denies p{deed} costs {cost} {{ +?d{deed}.barred; }}\n");
        let allow = format!("(d{deed}, open) allows p{deed} costs {} {{ {reach} -?d{deed}.barred; }}\n", rng.u32(..2));
        match rng.u32(..if self.is_treacherous { 3 } else { 8 }) {
            0 | 1 => deny + &allow,
            2 => deny,
            3 | 4 => format!("(director, hint, d{deed}) hints p{deed} costs {cost} {{ }}\n"),
            5 => format!("(director, do, d{deed}) causes p{deed} costs {cost} {{ +?d{deed}.done; }}\n"),
            6 => format!(
                "(director, try, d{deed}) costs {cost} {{ chance 30% {{ +?d{deed}.done; }} else {{ move d0 to r0; }} }}\n"
            ),
            _ => format!("(director, summon, d{deed}) costs {cost} {{ move you to r0; }}\n"),
        }
    }
}

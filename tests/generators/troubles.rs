//! What writers add to a game that makes it hard to check, and the slips that they make, for `examples/orrery.nfg`.

pub const ORRERY: &str = include_str!("../../examples/orrery.nfg");

pub const DEADLINE: &str = "object night { timer { hour 0 200 } }\nthread (night.hour == 200) { +game.lose; }\n";
pub const FULL_HANDS: &str = "before (you, take, *) { require count(portable in you) < 7; }\n";

/// The lantern burns down, and nothing ends the game.
pub const LAMP: &str = "extend lantern { counter { wick 0 80 = 80 } }
before (you, light, lantern) { require lantern.wick > 0; }
thread (lantern.lit) { lantern.wick--; if (lantern.wick == 0) { -lantern.lit; } }\n";
/// The cat can make off with the only spoon.
pub const THIEF: &str = "thread (here contains cat && you contains spoon) { chance 5% { move spoon to offscreen; } }\n";
/// The diary, which is found late, can be burnt unread.
pub const WASTE: &str =
    "extend kitchen { (you, burn, diary) { require stove.burning && you contains diary; move diary to offscreen; } }\n";
/// The way back from the roof can be shut while a world is still below.
pub const ONE_WAY: &str = "extend roof { state { shut } (you, slam, trapdoor) { +?roof.shut; } }
before (you, go, south) { require here != roof || !roof.shut; }\n";

//! Towns that are made of the standard blocks: streets of ten rooms, with locked doors and things to carry.

use fastrand::Rng;

pub fn town(rooms: usize, seed: u64) -> String {
    let (mut rng, mut things) = (Rng::with_seed(seed), Vec::new());
    let mut text = format!("room you in r0;\nextend r{} {{ (you, rest) {{ +game.win; }} }}\n", rooms - 1);
    for room in 0..rooms {
        text += &format!("room r{room} \"Room {room}\" {{ \"It is the room numbered {room}.\"; }}\n");
        if room % 10 > 0 {
            text += &format!("use two_way(r{}, east, r{room}, west);\n", room - 1);
        } else if room > 0 {
            let (gate, hiding_place) = (rng.usize(room - 9..room), rng.usize(room.saturating_sub(20)..room));
            text += &format!("object key{room} in r{hiding_place}; object door{room};\n");
            text += &format!("use locked_door(door{room}, key{room}, r{gate}, south, r{room}, north);\n");
            things.push(format!("key{room}"));
        }
        if rng.u8(..3) == 0 {
            text += &format!("object token{room} \"a token\" in r{room};\n");
            things.push(format!("token{room}"));
        }
    }
    text + &format!(
        "portable = {{ {} }}; people = {{ }};\nuse surroundings(portable, people, true);\nuse take_and_drop(portable);\n",
        things.join(", ")
    )
}

//! The doors that the bound on the shortest win counts on.

use nfg::engines::shortest::view::{Passage, View};

#[test]
fn the_last_door_is_the_last_that_every_walk_passes() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let rooms = rng.usize(2..9);
        let way = |id| {
            let (from, to) = (rng.usize(..rooms), rng.usize(..rooms));
            Passage { from, to, turns: rng.u16(..2), part: 0, door: rng.bool().then_some(id) }
        };
        let ways = Vec::from_iter((0..rooms * 3 / 2).map(way));
        let view_without = |shut: usize| {
            let out_of = |room| Vec::from_iter((0..ways.len()).filter(|&way| ways[way].from == room && way != shut));
            View::seen_from(0, &ways, &Vec::from_iter((0..rooms).map(out_of)))
        };
        let view = view_without(usize::MAX);
        for room in 1..rooms {
            let mut backwards = std::iter::successors(view.arrivals[room], |&way| view.arrivals[ways[way].from]);
            let last = backwards.find(|&way| ways[way].door.is_some() && view_without(way).arrivals[room].is_none());
            assert_eq!(view.doors[room], last);
        }
    }
}

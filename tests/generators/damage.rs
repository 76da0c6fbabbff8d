//! Cuts, copies and garbles a text.

use fastrand::Rng;

/// `scraps` are what may be put in, with spaces between them.
pub fn damaged(text: &str, scraps: &str, rng: &mut Rng) -> String {
    const ODD: [&str; 10] = ["\n", "\r", "\t", " ", "é", "İ", "e\u{301}", "😀", "\u{a0}", "99999999999999999999"];
    let (mut text, scraps) = (Vec::from_iter(text.chars()), Vec::from_iter(scraps.split(' ').chain(ODD)));
    for _ in 0..rng.usize(1..4) {
        let mut some_part = || {
            let at = rng.usize(..=text.len());
            at..text.len().min(at + [0, 0, 1, 1, 8, 60][rng.usize(..6)])
        };
        let (gone, copied) = (some_part(), some_part());
        let new = if rng.u8(..3) == 0 { text[copied].to_vec() } else { rng.choice(&scraps).unwrap().chars().collect() };
        text.splice(gone, new);
    }
    text.truncate(if rng.u8(..12) == 0 { rng.usize(..=text.len()) } else { text.len() });
    String::from_iter(text)
}

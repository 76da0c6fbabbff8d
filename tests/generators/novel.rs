//! Long ink stories of the usual make: scenes of once-only questions, with a few variables that later scenes look back on.

use fastrand::Rng;

pub fn novel(scenes: usize, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = String::from("VAR trust = 0\nVAR coins = 3\nLIST kit = rope, lamp, knife, map\n-> scene0\n");
    for scene in 0..scenes {
        let next = if scene + 1 < scenes { format!("scene{}", scene + 1) } else { "END".into() };
        let (thing, earlier) =
            (["rope", "lamp", "knife", "map"][rng.usize(..4)], rng.usize(scene.saturating_sub(8)..=scene));
        text += &format!("=== scene{scene}\n{{The rain has stopped.|You are still here.}}\n");
        for question in 0..rng.usize(2..6) {
            let (condition, effect) = match rng.u8(..5) {
                0 => ("{coins > 0}".into(), "~ coins--".into()),
                1 => ("{trust < 5}".into(), "~ trust++".into()),
                2 => (format!("{{kit !? {thing}}}"), format!("~ kit += {thing}")),
                3 => (format!("{{kit ? {thing} && coins < 9}}"), format!("~ kit -= {thing}\n  ~ coins++")),
                _ => (format!("{{scene{earlier}.ask0}}"), String::new()),
            };
            text +=
                &format!("* (ask{question}) {condition} [Ask {question}]\n  {{trust > 2: She smiles.|She shrugs.}}\n");
            text += &format!("  {effect}\n  -> scene{scene}\n");
        }
        text += &format!("+ [Go on] -> {next}\n");
    }
    text
}
